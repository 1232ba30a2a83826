import { execFileSync } from "node:child_process";
import { join } from "node:path";

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set; .ci/run shows what it should be`);
  return value;
}

/** A program that `cargo build --workspace` made. */
export function program(name: string): string {
  return join(setting("CONTRACT_BIN"), name);
}

export const corpus = (name: string): string => join(setting("CONTRACT_CORPUS"), name);

export const listings = (): string[] => [
  corpus("mcp-tools.json"),
  join(import.meta.dirname, "../tests/cases/awkward-tools.json"),
  join(import.meta.dirname, "../tests/cases/rejected-tools.json"),
  join(import.meta.dirname, "../examples/mcp-server/tools.json"),
  join(import.meta.dirname, "odd-tools.json"),
];

function printed(name: string, args: string[]): string {
  return execFileSync(program(name), args, {
    encoding: "utf8",
    maxBuffer: 1 << 26,
    stdio: ["ignore", "pipe", "ignore"],
  });
}

/** What `contract export` prints. */
export const exported = (listing: string, ...options: string[]): string =>
  printed("contract", ["export", listing, "--to", ...options]);

/** What tests/examples/samples prints. */
export const samples = (...args: string[]) => JSON.parse(printed("examples/samples", args));
