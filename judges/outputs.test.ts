// A result that we pass is one that the TypeScript MCP client takes under the schema that we list.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import {
  CallToolRequestSchema,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import { exported, program } from "./programs.ts";

type Case = { id: string; tools: Tool[]; call: string; value: Record<string, unknown> };

const folder = mkdtempSync(join(tmpdir(), "outputs-"));
after(() => rmSync(folder, { recursive: true }));

/** Lists the tools to the official client, and answers its call with the value. */
async function call(tools: Tool[], name: string, value: Case["value"]): Promise<unknown> {
  const about = { name: "outputs", version: "1" };
  const server = new Server(about, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools }));
  server.setRequestHandler(CallToolRequestSchema, () => ({
    content: [],
    structuredContent: value,
  }));
  const client = new Client(about);
  const [near, far] = InMemoryTransport.createLinkedPair();
  await Promise.all([client.connect(near), server.connect(far)]);
  try {
    await client.listTools();
    return (await client.callTool({ name })).structuredContent;
  } finally {
    await client.close();
  }
}

function saved(id: string, tools: Tool[]): string {
  const path = join(folder, `${id}.json`);
  writeFileSync(path, JSON.stringify({ tools }));
  return path;
}

const lines = readFileSync(join(import.meta.dirname, "../tests/cases/outputs.jsonl"), "utf8");
for (const line of lines.trim().split("\n")) {
  const { id, tools, call: name, value }: Case = JSON.parse(line);
  test(`${id}: the client takes the result under our listing, and lint names the quirk`, async () => {
    await assert.rejects(call(tools, name, value), /output schema/);
    const path = saved(id, tools);
    assert.deepEqual(await call(JSON.parse(exported(path, "mcp")), name, value), value);
    const lint = spawnSync(program("contract"), ["lint", path, "--for", "mcp"], {
      encoding: "utf8",
    });
    assert.match(lint.stdout, /client/);
  });
}

const UNUSUAL: Record<string, string[]> = {
  date: ["0000-01-01", "2024-02-29"],
  "date-time": ["2016-12-31T23:59:60Z", "2025-01-31t09:30:00.123456789012z"],
  time: ["15:59:60-08:00", "09:30:00.5+23:59"],
  ipv4: ["0.0.0.0"],
  ipv6: ["::", "::ffff:192.0.2.1", "1:2:3:4:5:6:7::"],
  uuid: ["FFFFFFFF-FFFF-FFFF-FFFF-FFFFFFFFFFFF"],
  uri: ["magnet:?xt=urn:btih:0"],
  email: ['"a b"@example.com'],
};

for (const [format, texts] of Object.entries(UNUSUAL)) {
  test(`the client takes unusual values of the format ${format}`, async () => {
    const properties = { texts: { type: "array", items: { type: "string", format } } };
    const tool: Tool = {
      name: "a",
      inputSchema: { type: "object" },
      outputSchema: { type: "object", properties },
    };
    const listed = JSON.parse(exported(saved(format, [tool]), "mcp"));
    assert.deepEqual(await call(listed, "a", { texts }), { texts });
  });
}
