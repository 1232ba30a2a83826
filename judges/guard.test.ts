// Both official TypeScript clients, through the guard, to a server on each official SDK.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { program } from "./programs.ts";

const here = (path: string) => join(import.meta.dirname, path);
const servers = {
  TypeScript: [here("node_modules/.bin/tsx"), here("servers/garden.ts")],
  Python: [here(".venv/bin/python"), here("servers/garden.py")],
};
const clients = [
  ["sdk", "2025-11-25"],
  ["client", "2025-11-25"],
  ["client", "2026-07-28"],
];

type Result = { isError?: boolean; structuredContent?: unknown; content: { text: string }[] };

async function connect(kind: string, revision: string, args: string[], errors: Error[]) {
  const about = { name: "judge", version: "1" };
  const command = { command: program("contract"), args };
  const progress: number[] = [];
  const options = { onprogress: (step: { progress: number }) => progress.push(step.progress) };
  const latest = { versionNegotiation: { mode: { pin: revision } } };
  const client =
    kind === "sdk" ? new OldClient(about) : new Client(about, revision > "2026" ? latest : {});
  // An answer to one of the guard's own requests would end here.
  client.onerror = (error: Error) => errors.push(error);
  if (client instanceof OldClient) {
    await client.connect(new OldStdio(command));
  } else {
    await client.connect(new StdioClientTransport(command));
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
  }
  const call = (name: string, args: Record<string, unknown>) =>
    (client instanceof OldClient
      ? client.callTool({ name, arguments: args }, undefined, options)
      : client.callTool({ name, arguments: args }, options)) as Promise<Result>;
  return { client, call, progress };
}

for (const [language, server] of Object.entries(servers)) {
  for (const [kind, revision] of clients) {
    test(`${kind} to ${language} on ${revision}`, { timeout: 120_000 }, async (t) => {
      const errors: Error[] = [];
      const guard = ["guard", "--lenient", "--", ...server];
      const { client, call, progress } = await connect(kind, revision, guard, errors);
      t.after(() => client.close());
      const water = (bed: unknown) => call("water", { bed });
      const watered = async (bed: unknown) => JSON.parse((await water(bed)).content[0].text);

      const refused = await water(0);
      assert.equal(refused.isError, true);
      assert.match(refused.content[0].text, /\/bed: expected an integer >= 1, found 0/);
      assert.deepEqual(await watered(1), [1]);
      assert.deepEqual(await watered("2"), [1, 2]);
      assert.deepEqual(progress, [1, 1]);
      await assert.rejects(call("watr", {}), { code: -32602, message: /Did you mean "water"/ });

      await call("retire", {});
      assert.match((await water(3)).content[0].text, /expected an integer >= 5/);
      assert.deepEqual(await watered(5), [1, 2, 5]);

      const { tools } = await client.listTools();
      assert.deepEqual(tools.map((tool) => tool.name).sort(), ["add", "retire", "water"]);
      assert.deepEqual((await call("add", { a: 1, b: 2 })).structuredContent, { sum: 3 });
      assert.deepEqual(errors, []);
    });
  }

  test(`list asks ${language} on either revision`, { timeout: 120_000 }, () => {
    for (const options of [[], ["--revision", "2026-07-28"]]) {
      const printed = execFileSync(program("contract"), ["list", ...options, "--", ...server]);
      const names = JSON.parse(printed.toString()).tools.map((tool: { name: string }) => tool.name);
      assert.deepEqual(names, ["water", "retire", "add"]);
    }
  });
}
