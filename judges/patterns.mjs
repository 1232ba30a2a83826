// Node's verdicts for tests/tests/schemas/patterns.rs, with the `u` flag as Ajv compiles patterns.
import { readFileSync } from "node:fs";

const { patterns, texts } = JSON.parse(readFileSync(0, "utf8"));

function verdicts(pattern) {
  try {
    new RegExp(pattern, "u");
  } catch {
    return null;
  }
  // Left to search by itself, V8 also tries between the halves of a surrogate pair.
  const search = new RegExp(`^[^]*?(?:${pattern})`, "u");
  return texts.map((text) => search.test(text));
}

console.log(JSON.stringify(patterns.map(verdicts)));
