// Both official MCP clients against the example server, over both transports.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "node:test";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { program } from "./programs.ts";

type Result = { isError?: boolean; structuredContent?: unknown; content: { text: string }[] };
type Session = {
  listTools(): Promise<{ tools: { name: string; outputSchema?: Record<string, unknown> }[] }>;
  callTool(call: { name: string; arguments?: Record<string, unknown> }): Promise<unknown>;
  close(): Promise<void>;
};

async function listen(t: TestContext, root: string): Promise<URL> {
  const server = spawn(program("file-tools-mcp"), ["--root", root, "--http", "0"]);
  t.after(() => server.kill());
  const [line] = await once(createInterface({ input: server.stderr }), "line");
  return new URL(line.replace("listening on ", ""));
}

async function connect(
  t: TestContext,
  kind: string,
  transport: string,
  root: string,
): Promise<Session> {
  const about = { name: "judge", version: "1" };
  const command = { command: program("file-tools-mcp"), args: ["--root", root] };
  const url = transport === "http" ? await listen(t, root) : undefined;
  if (kind === "sdk") {
    const client = new OldClient(about);
    await client.connect(url ? new OldHttp(url) : new OldStdio(command));
    return client;
  }
  const client = new Client(
    about,
    kind === "latest" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {},
  );
  await client.connect(
    url ? new StreamableHTTPClientTransport(url) : new StdioClientTransport(command),
  );
  return client;
}

for (const kind of ["sdk", "client", "latest"]) {
  for (const transport of ["stdio", "http"]) {
    test(`${kind} over ${transport}`, { timeout: 120_000 }, async (t) => {
      const root = mkdtempSync(join(tmpdir(), "judge-"));
      t.after(() => rmSync(root, { recursive: true }));
      const file = join(root, "a.txt");
      const slots = Array.from({ length: 200 }, (_, n) => `<${n}>`);
      writeFileSync(file, `Helo Helo\n${slots.join("\n")}`);
      const client = await connect(t, kind, transport, root);
      t.after(() => client.close());
      const call = (name: string, args?: Record<string, unknown>) =>
        client.callTool({ name, arguments: args }) as Promise<Result>;

      const { tools } = await client.listTools();
      assert.deepEqual(
        tools.map((tool) => tool.name),
        ["edit_file", "glob", "list_resources", "read"],
      );

      const found = await call("glob", { pattern: "*.txt" });
      assert.deepEqual((found.structuredContent as { filenames: unknown }).filenames, ["a.txt"]);

      const wrong = await call("edit_file", {
        path: "a.txt",
        old_string: "Helo",
        new_string: true,
      });
      assert.deepEqual([wrong.isError, wrong.structuredContent], [true, undefined]);
      assert.match(
        wrong.content[0].text,
        /\/new_string: expected a string.*rename it to "file_path"/s,
      );
      const failed = await call("edit_file", {
        file_path: "a.txt",
        old_string: "Helo",
        new_string: "",
      });
      assert.deepEqual(
        [failed.isError, /occurs 2 times/.test(failed.content[0].text)],
        [true, true],
      );
      await assert.rejects(call("globb"), { code: -32602, message: /Did you mean "glob"/ });

      const repaired = {
        filePath: "a.txt",
        old_string: "Helo",
        new_string: "Hello",
        replace_all: "true",
      };
      assert.equal((await call("edit_file", repaired)).isError, false);

      const listed = (await call("list_resources")).structuredContent;
      const resources = kind === "latest" ? listed : (listed as { result: unknown }).result;
      assert.equal((resources as { name: string }[])[0].name, "a.txt");
      assert.equal(tools[2].outputSchema?.type, kind === "latest" ? "array" : "object");

      const edits = slots.map((slot) =>
        call("edit_file", { file_path: file, old_string: slot, new_string: "." }),
      );
      const answers = (await Promise.all(edits)).map(
        (edit) => (edit.structuredContent as { oldString: string }).oldString,
      );
      assert.deepEqual(answers, slots);
      assert.equal(readFileSync(file, "utf8"), `Hello Hello${"\n.".repeat(200)}`);
    });
  }
}
