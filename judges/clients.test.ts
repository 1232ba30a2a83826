// Both official MCP clients against the example servers, over both transports.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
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
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { program } from "./programs.ts";

type Result = { isError?: boolean; structuredContent?: unknown; content: { text: string }[] };
type Progress = { progress: number };
type Session = {
  listTools(): Promise<{ tools: { name: string; outputSchema?: Record<string, unknown> }[] }>;
  call(name: string, args?: Record<string, unknown>, options?: CallOptions): Promise<Result>;
};
type CallOptions = { onprogress?: (report: Progress) => void };
type Reply = { action: "accept" | "decline"; content?: Record<string, string | boolean> };
/** The person at the client, and what the client does when the tools change. */
type Person = { reply(message: string): Reply; onChanged(): void };

const KINDS = ["sdk", "client", "latest"];

async function listen(t: TestContext, name: string, args: string[]): Promise<URL> {
  const server = spawn(program(name), args);
  t.after(() => server.kill());
  const [line] = await once(createInterface({ input: server.stderr }), "line");
  return new URL(line.replace("listening on ", ""));
}

async function connect(
  t: TestContext,
  kind: string,
  to: URL | { command: string; args: string[] },
  person?: Person,
): Promise<Session> {
  const about = { name: "judge", version: "1" };
  const options = person && {
    capabilities: { elicitation: {} },
    listChanged: { tools: { onChanged: person.onChanged } },
  };
  if (kind === "sdk") {
    const client = new OldClient(about, options);
    if (person)
      client.setRequestHandler(ElicitRequestSchema, (it) => person.reply(it.params.message));
    await client.connect(to instanceof URL ? new OldHttp(to) : new OldStdio(to));
    t.after(() => client.close());
    return {
      listTools: () => client.listTools(),
      call: (name, args, options) =>
        client.callTool({ name, arguments: args }, undefined, options) as Promise<Result>,
    };
  }
  const client = new Client(about, {
    ...options,
    ...(kind === "latest" && { versionNegotiation: { mode: { pin: "2026-07-28" } } }),
  });
  if (person)
    client.setRequestHandler("elicitation/create", (it) => person.reply(it.params.message));
  await client.connect(
    to instanceof URL ? new StreamableHTTPClientTransport(to) : new StdioClientTransport(to),
  );
  t.after(() => client.close());
  return {
    listTools: () => client.listTools(),
    call: (name, args, options) =>
      client.callTool({ name, arguments: args }, options) as Promise<Result>,
  };
}

for (const kind of KINDS) {
  for (const transport of ["stdio", "http"]) {
    test(`${kind} over ${transport}`, { timeout: 120_000 }, async (t) => {
      const root = mkdtempSync(join(tmpdir(), "judge-"));
      t.after(() => rmSync(root, { recursive: true }));
      const file = join(root, "a.txt");
      const slots = Array.from({ length: 200 }, (_, n) => `<${n}>`);
      writeFileSync(file, `Helo Helo\n${slots.join("\n")}`);
      const to =
        transport === "http"
          ? await listen(t, "file-tools-mcp", ["--root", root, "--http", "0"])
          : { command: program("file-tools-mcp"), args: ["--root", root] };
      const { call, listTools } = await connect(t, kind, to);

      const { tools } = await listTools();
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
        /\/path: unknown key.*"file_path".*\/new_string: expected a string/s,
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

      const pixel = readFileSync(
        join(import.meta.dirname, "../examples/conformance/src/pixel.png"),
      );
      writeFileSync(join(root, "pixel"), pixel);
      assert.deepEqual((await call("read", { file_path: "pixel" })).content, [
        { type: "image", data: pixel.toString("base64"), mimeType: "image/png" },
      ]);

      const halved = await call("glob", { pattern: "\ud83d" }).catch((error: Error) => error);
      assert.ok(halved instanceof Error ? transport === "http" : halved.isError);
    });
  }

  test(`${kind} is asked, and told of progress and changes`, { timeout: 120_000 }, async (t) => {
    const replies: Record<string, Reply> = {
      "What is your name?": { action: "accept", content: { name: "Ada" } },
      "What is your favorite color?": { action: "accept", content: { color: "green" } },
    };
    const changes = new EventEmitter();
    const { call, listTools } = await connect(t, kind, await listen(t, "conformance-server", []), {
      reply: (message) => replies[message] ?? { action: "decline" },
      onChanged: () => changes.emit("change"),
    });

    const answered = await call("test_input_required_result_multi_round");
    assert.equal(answered.content[0].text, "Ada likes green.");
    for (const form of ["sep1034_defaults", "sep1330_enums"]) {
      const declined = await call(`test_elicitation_${form}`);
      assert.deepEqual([declined.isError, declined.content[0].text], [true, "The user declined."]);
    }

    const reports: number[] = [];
    await call("test_tool_with_progress", {}, { onprogress: (it) => reports.push(it.progress) });
    assert.deepEqual(reports, [0, 50, 100]);

    await Promise.all([once(changes, "change"), call("test_trigger_tool_change")]);
    assert.equal((await listTools()).tools.at(-1)?.name, "extra");
  });
}
