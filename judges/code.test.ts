// Both official TypeScript clients, through contract-code, to the official filesystem and memory
// servers. tsc judges the declarations.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { program } from "./programs.ts";

const installed = (name: string) => join(import.meta.dirname, "node_modules/.bin", name);
const pixel =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

type Result = {
  isError?: boolean;
  structuredContent?: unknown;
  content: { type: string; text?: string; data?: string }[];
};

const remember = `
for (const name of ["ada", "grace"]) {
  const { content } = await tools.files_read_text_file({ path: name + ".txt" });
  const entity = { name, entityType: "person", observations: [content] };
  await tools.memory_create_entities({ entities: [entity] });
  console.log("stored", name);
}
const { entities } = await tools.memory_search_nodes({ query: "compilers" });
return entities.map((entity) => entity.name);`;

function folderWithFiles(context: TestContext): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "contract-code-")));
  context.after(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, "ada.txt"), "engines");
  writeFileSync(join(folder, "grace.txt"), "compilers");
  writeFileSync(join(folder, "pixel.png"), pixel, "base64");
  return folder;
}

async function connect(context: TestContext, revision: string, args: string[]) {
  const about = { name: "judge", version: "1" };
  const command = { command: program("contract-code"), args };
  const client =
    revision > "2026"
      ? new Client(about, { versionNegotiation: { mode: { pin: revision } } })
      : new OldClient(about);
  if (client instanceof OldClient) await client.connect(new OldStdio(command));
  else await client.connect(new StdioClientTransport(command));
  context.after(() => client.close());
  // Once it has the listing, a client holds each result to its output schema.
  const { tools } = await client.listTools();
  const run = (code: string) =>
    client.callTool({ name: "run_code", arguments: { code } }) as Promise<Result>;
  return { tools, run };
}

for (const revision of ["2025-11-25", "2026-07-28"]) {
  test(`a script carries files into the memory server, on ${revision}`, async (context) => {
    const folder = folderWithFiles(context);
    const mcpServers = {
      files: { command: installed("mcp-server-filesystem"), args: [folder] },
      memory: {
        command: installed("mcp-server-memory"),
        env: { MEMORY_FILE_PATH: join(folder, "memory.jsonl") },
      },
    };
    const config = join(folder, "servers.json");
    writeFileSync(config, JSON.stringify({ mcpServers }));
    const { tools, run } = await connect(context, revision, ["--config", config]);
    assert.deepEqual(
      tools.map((tool) => [tool.name, tool.annotations?.readOnlyHint]),
      [["run_code", false]],
    );

    assert.deepEqual((await run(remember)).structuredContent, {
      value: ["grace"],
      logs: ["stored ada", "stored grace"],
    });

    const description = tools[0].description ?? "";
    const declarations = description.slice(description.indexOf("export declare namespace"));
    writeFileSync(join(folder, "script.ts"), `${declarations}\nasync () => {${remember}};`);
    execFileSync(installed("tsc"), ["--strict", "--noEmit", "script.ts"], { cwd: folder });
  });

  test(`one server's tools keep their names, on ${revision}`, async (context) => {
    const folder = folderWithFiles(context);
    const server = ["--", installed("mcp-server-filesystem"), folder];
    const { run } = await connect(context, revision, server);
    const write = `await tools.write_file({ path: "new.txt", content: "x" });\n`;

    const refused = await run(
      `${write}await tools.edit_file({ path: "ada.txt", edits: [], dry_run: true });`,
    );
    assert.equal(refused.isError, true);
    assert.match(refused.content[0].text ?? "", /line 2.*dryRun/);
    assert.equal(existsSync(join(folder, "new.txt")), false);

    const failed = await run(`${write}await tools.read_text_file({ path: "absent.txt" });`);
    assert.equal(failed.isError, true);
    assert.match(failed.content[0].text ?? "", /line 2.*ENOENT.*not undone:\n- write_file/s);

    const shown = await run(`await tools.read_media_file({ path: "pixel.png" }); return "here";`);
    assert.equal(shown.content.find((block) => block.type === "image")?.data, pixel);
  });
}
