// Values that are not plain JSON: how they are written, and copied. prelude.js calls this function.
({ missingAwait, rawJSON }) => {
  // JSON for what `stringify` would write as `{}` or null. `odd` decides on what JSON cannot hold.
  // `original` is the value before its `toJSON` was called.
  const encoder = (odd) => (key, value, original) => {
    if (original === undefined) return value;
    if (typeof original !== "object" || value === null) return odd(original, key);
    if (value instanceof Map) {
      const hasPlainKeys = value.keys().every((it) => Object(it) !== it);
      return hasPlainKeys ? Object.fromEntries(value) : [...value];
    }
    if (value instanceof Set || value instanceof Iterator || ArrayBuffer.isView(value)) return [...value];
    if (value instanceof Error) return { name: value.name, message: value.message, ...value };
    return value instanceof RegExp ? String(value) : value;
  };
  const refuse = (what, key) => {
    throw new TypeError(`${key ? `\`${key}\`` : "The value"} is ${what}.`);
  };
  const forTool = encoder((value, key) => {
    // The tool's decoder refuses a text with half of a surrogate pair.
    if (typeof value === "string") return value;
    if (typeof value === "bigint") return rawJSON(String(value));
    if (!Number.isFinite(value)) {
      refuse(`${typeof value === "function" ? "a function" : String(value)}, which no tool can be sent`, key);
    }
    // So many digits are those of an id that a number has rounded.
    if (/^-?\d{15,}[1-9]0*$/.test(value)) {
      refuse(`${value}, which may have been rounded. Keep such an integer as a BigInt`, key);
    }
    return value;
  });
  const forReader = (ofFunction) =>
    encoder((value, key) => {
      if (typeof value === "function") return ofFunction(key);
      // Past 64 bits the digits go as a string, which no reader rounds.
      const fits = typeof value === "bigint" && value >= -(2n ** 63n) && value < 2n ** 64n;
      if (fits) return rawJSON(String(value));
      // A text that was cut to a length may end in half of an emoji, which UTF-8 cannot hold.
      return Number.isFinite(value) ? value : String(value).toWellFormed();
    });

  function structuredClone(value, copies = new Map()) {
    if (Object(value) !== value || typeof value === "function") return value;
    if (copies.has(value)) return copies.get(value);
    if (value instanceof Promise) missingAwait(value);
    const copy = (it) => structuredClone(it, copies);
    if (value instanceof Map) return new Map(value.entries().map((entry) => entry.map(copy)));
    if (value instanceof Set) return new Set(value.values().map(copy));
    if (value instanceof Date || value instanceof RegExp || ArrayBuffer.isView(value)) return new value.constructor(value);
    if (value instanceof Error) return value;
    const clone = Array.isArray(value) ? [] : {};
    copies.set(value, clone);
    for (const [key, it] of Object.entries(value)) clone[key] = copy(it);
    return clone;
  }

  function enumOf(members) {
    let next = 0;
    for (const [name, value = next] of Object.entries(members)) {
      members[name] = value;
      if (typeof value === "number") [members[value], next] = [name, value + 1];
    }
    return members;
  }

  return {
    forTool,
    forResult: forReader((key) => refuse("a function, which cannot be a result. Call it", key)),
    forLog: forReader(() => "[function]"),
    structuredClone,
    enumOf,
  };
};
