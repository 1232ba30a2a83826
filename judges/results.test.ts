// Results and typed answers, judged by the TypeScript SDKs of MCP and OpenAI.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { specTypeSchemas } from "@modelcontextprotocol/client";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { toStrictJsonSchema } from "openai/lib/transform";
import { listings, samples } from "./programs.ts";

type Sample = { dialect: string; case: string; messages: unknown[] };

test("both MCP clients take each result, and the older drops nothing", async () => {
  const results = samples("results").filter((it: Sample) => it.dialect.startsWith("mcp"));
  assert.ok(results.length > 0);
  for (const { dialect, case: name, messages } of results) {
    const judged = await specTypeSchemas.CallToolResult["~standard"].validate(messages[0]);
    assert.equal(judged.issues, undefined, `${dialect} ${name}`);
    if (dialect < "mcp-2026") {
      assert.deepEqual(CallToolResultSchema.parse(messages[0]), messages[0]);
    }
  }
});

for (const listing of listings()) {
  test(`OpenAI leaves the strict answers of ${basename(listing)} as they are`, () => {
    const formats = samples("answers", listing)["openai-responses"].map(
      (answer: { fields: { text: { format: unknown } } }) => answer.fields.text.format,
    );
    const strict = formats.filter((format: { strict: boolean }) => format.strict);
    assert.ok(strict.length > 0);
    for (const { schema } of strict) {
      assert.deepEqual(toStrictJsonSchema(structuredClone(schema)), schema);
    }
  });
}
