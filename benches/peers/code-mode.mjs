// Runs each script that comes as a line of JSON with @ai-sdk/code-mode, and prints its value.
import { createInterface } from "node:readline";
import { experimental_runCodeMode as runCodeMode } from "@ai-sdk/code-mode";
import { jsonSchema, tool } from "ai";

const number = { type: "integer" };
// A bare JSON Schema has no validator, which is the peer's fastest way.
const add = tool({
  inputSchema: jsonSchema({ type: "object", properties: { a: number, b: number } }),
  execute: async ({ a, b }) => a + b,
});

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await runCodeMode({ js: JSON.parse(line), tools: { add } })));
}
