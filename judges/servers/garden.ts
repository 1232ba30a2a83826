// A server on the official TypeScript SDK, for both eras of the protocol. Like many, it publishes
// rules that it does not check.

import { fromJsonSchema, type JsonSchemaValidator, McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { z } from "zod";

const anything = {
  getValidator<T>(): JsonSchemaValidator<T> {
    return (data) => ({ valid: true, data: data as T, errorMessage: undefined });
  },
};

const unchecked = (minimum: number) =>
  fromJsonSchema<{ bed: unknown }>(
    { type: "object", properties: { bed: { type: "integer", minimum } }, required: ["bed"] },
    anything,
  );

const text = (value: unknown) => ({
  content: [{ type: "text" as const, text: JSON.stringify(value) }],
});

serveStdio(() => {
  const server = new McpServer({ name: "garden", version: "1" });
  const watered: unknown[] = [];

  const water = server.registerTool(
    "water",
    { description: "Water a bed.", inputSchema: unchecked(1) },
    async ({ bed }, { mcpReq }) => {
      watered.push(bed);
      const progressToken = mcpReq._meta?.progressToken;
      if (progressToken !== undefined) {
        const params = { progressToken, progress: 1 };
        await mcpReq.notify({ method: "notifications/progress", params });
        // A client drops progress that it reads together with the result.
        await new Promise((resolve) => setTimeout(resolve, 300));
      }
      return text(watered);
    },
  );

  server.registerTool("retire", { description: "Give up the beds under 5." }, async () => {
    water.update({ paramsSchema: unchecked(5) });
    return text("done");
  });

  server.registerTool(
    "add",
    {
      description: "Add two numbers.",
      inputSchema: z.object({ a: z.number(), b: z.number() }),
      outputSchema: z.object({ sum: z.number() }),
    },
    async ({ a, b }) => ({ ...text({ sum: a + b }), structuredContent: { sum: a + b } }),
  );
  return server;
});
