// Times the official client for contract-cli/benches/guard.rs. It takes a server's command, and
// answers each number on standard input with the median of that many calls, in microseconds.

import assert from "node:assert/strict";
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "bench", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
await client.listTools();
for await (const calls of createInterface({ input: process.stdin })) {
  const times: number[] = [];
  while (times.length < Number(calls)) {
    const start = performance.now();
    const result = await client.callTool({ name: "add", arguments: { a: 1, b: 2 } });
    times.push((performance.now() - start) * 1000);
    assert.deepEqual(result.structuredContent, { sum: 3 });
  }
  console.log(times.sort((a, b) => a - b)[times.length >> 1]);
}
await client.close();
