// Declarations, judged by `tsc --strict`.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { corpus, exported, listings } from "./programs.ts";

function compile(files: Record<string, string>): string {
  const cwd = mkdtempSync(join(tmpdir(), "judge-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const tsc = join(import.meta.dirname, "node_modules/.bin/tsc");
  const run = spawnSync(tsc, ["--strict", "--noEmit", ...Object.keys(files)], {
    cwd,
    encoding: "utf8",
  });
  rmSync(cwd, { recursive: true });
  return run.status === 0 ? "" : run.stdout + run.stderr || "tsc did not run";
}

test("the declarations of every tool compile, also in a namespace", () => {
  const files = listings().flatMap((listing, n) => [
    [`plain${n}.ts`, exported(listing, "typescript")],
    [`spaced${n}.d.ts`, exported(listing, "typescript", "--namespace", "my-tools")],
  ]);
  assert.equal(compile(Object.fromEntries(files)), "");
});

test("recorded valid calls compile, and wrong ones do not", () => {
  const tools = exported(corpus("mcp-tools.json"), "typescript", "--namespace", "tools");
  const calls = readFileSync(corpus("mcp-calls.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  // Through a variable, as an open object takes keys that a literal may not have.
  const right = calls
    .filter((call) => call.valid && /^\w+$/.test(call.name))
    .map((call) => `tools.${call.name}(open(${JSON.stringify(call.arguments)}));`);
  const open =
    "type Open<T> = { -readonly [K in keyof T]: Open<T[K]> };\ndeclare function open<const T>(value: T): Open<T>;";
  assert.ok(right.length > 300);
  assert.equal(compile({ "right.ts": [tools, open, ...right].join("\n") }), "");

  const wrong = (args: string) =>
    compile({ "wrong.ts": `${tools}\ntools.get_text_file_contents(${args});` });
  assert.equal(wrong(`{ files: [{ file_path: "a", ranges: [{ start: 1, end: null }] }] }`), "");
  assert.match(wrong(`{ files: [{ file_path: "a" }] }`), /'ranges' is missing/);
  assert.match(
    wrong(`{ files: [{ file_path: "a", ranges: [{ start: null }] }] }`),
    /not assignable to type 'number'/,
  );
});

test("each case's valid arguments compile, and its invalid ones do not", () => {
  const cases = readFileSync(join(import.meta.dirname, "../tests/cases/typescript.jsonl"), "utf8");
  const listing = join(mkdtempSync(join(tmpdir(), "judge-")), "tools.json");
  const files: Record<string, string> = {};
  for (const line of cases.trim().split("\n")) {
    const { id, tool, valid, invalid, compiles = [] } = JSON.parse(line);
    writeFileSync(listing, JSON.stringify({ tools: [tool] }));
    const call = (args: unknown) => `t(${JSON.stringify(args)});`;
    const refused = (args: unknown) => `// @ts-expect-error\n${call(args)}`;
    const uses = [...valid.map(call), ...invalid.map(refused), ...compiles];
    files[`${id}.ts`] = [exported(listing, "typescript"), ...uses].join("\n");
  }
  rmSync(dirname(listing), { recursive: true });
  assert.equal(compile(files), "");
});
