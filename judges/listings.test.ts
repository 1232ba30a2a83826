// Exports, judged by the TypeScript SDKs of OpenAI and MCP.

import assert from "node:assert/strict";
import { basename } from "node:path";
import { test } from "node:test";
import { specTypeSchemas } from "@modelcontextprotocol/client";
import { ListToolsResultSchema } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import { toStrictJsonSchema } from "openai/lib/transform";
import { exported, listings } from "./programs.ts";

const STRICT: Record<string, number> = { "mcp-tools.json": 504, "odd-tools.json": 0 };

for (const listing of listings()) {
  test(`OpenAI leaves the strict schemas of ${basename(listing)} as they are`, (t) => {
    const chat = JSON.parse(exported(listing, "openai-chat")).map(
      (tool: { function: unknown }) => tool.function,
    );
    const tools = [...chat, ...JSON.parse(exported(listing, "openai-responses"))];
    const strict = tools.filter((tool) => tool.strict);
    // It repairs silently, so its output is compared with its input.
    for (const { name, parameters } of strict) {
      assert.deepEqual(toStrictJsonSchema(structuredClone(parameters)), parameters, name);
    }
    t.diagnostic(`${strict.length / 2} of ${chat.length} are strict`);
    assert.ok(strict.length / 2 >= (STRICT[basename(listing)] ?? 1));
  });

  test(`both MCP clients take ${basename(listing)}`, async () => {
    const tools = JSON.parse(exported(listing, "mcp"));
    ListToolsResultSchema.parse({ tools });
    for (const tool of tools) {
      assert.match(tool.name, /^[\w.-]{1,128}$/);
      assert.equal(
        (await specTypeSchemas.Tool["~standard"].validate(tool)).issues,
        undefined,
        tool.name,
      );
      for (const schema of [tool.inputSchema, tool.outputSchema ?? {}]) {
        new AjvJsonSchemaValidator().getValidator(schema);
      }
    }
  });
}
