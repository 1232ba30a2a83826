// What a script finds around it: `tools`, `console`, timers, and clocks that can be replayed.
// This file is one function. It gets the worker's native functions, and gives its steps.
//
// A script can tamper with all of this, and so harm itself. The host trusts nothing from here.
(host, seedHigh, seedLow, maxCalls, maxResult) => {
  const { parse, stringify, rawJSON } = JSON;
  const define = (object, key, value) =>
    Object.defineProperty(object, key, { value, writable: true, configurable: true });

  // Compiling this file is a large share of a short run. So what most scripts never use is in the
  // files beside it, which are compiled on first use.
  const parts = { __proto__: null };
  const part = (name) =>
    (parts[name] ??= host.compile(name)({ clock, RealDate, seedHigh, seedLow, missingAwait, rawJSON }));

  // Failing

  const reserve = [new ArrayBuffer(65536)]; // Freed to report that memory has run out.
  let thrown = {};
  let lastCall;
  const lineOf = (error) => Number(/script:(\d+)/.exec(error?.stack)?.[1]) || undefined;
  const fail = (fault, line) => host.end(stringify({ failed: { fault, line } }));

  function failWith(error) {
    reserve.length = 0;
    const noted = thrown.line && Object.is(thrown.value, error);
    // The stack of a script's own class of error starts in its constructor.
    const hasStack = error instanceof Error && !(noted && /^class/.test(error.constructor));
    const line = hasStack ? lineOf(error) : undefined;
    // Without the memory for an error, the engine throws null.
    if ((error === null && !noted) || (error instanceof InternalError && /memory/.test(error))) {
      fail("memory", line);
    }
    fail({ error: shown(error).slice(0, 8000).toWellFormed() }, line ?? (noted ? thrown.line : undefined));
  }

  // A property that no promise has is looked up here, further along the chain of prototypes.
  const calledAt = new WeakMap();
  function missingAwait(promise) {
    const error = "A promise is used here as if it were its value. Put `await` before the call that gives it, or `await Promise.all(…)` around a list of them.";
    fail({ error }, lineOf(new Error()) ?? lineOf(calledAt.get(promise) ?? lastCall));
  }
  const trap = (target, key, promise) =>
    typeof key === "string" || key === Symbol.iterator || key === Symbol.toPrimitive
      ? missingAwait(promise)
      : target[key];
  Object.setPrototypeOf(Promise.prototype, new Proxy({}, { get: trap }));

  // Values

  const hasLongInteger = /\d{16}/;
  const exact = (value, context) =>
    typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context.source)
      ? BigInt(context.source)
      : value;
  JSON.parse = (text, reviver) =>
    hasLongInteger.test(text)
      ? parse(text, function (key, value, context) {
          const revived = exact(value, context);
          return typeof reviver === "function" ? reviver.call(this, key, revived, context) : revived;
        })
      : parse(text, reviver);
  const parseExactly = JSON.parse;
  define(BigInt.prototype, "toJSON", function () {
    return rawJSON(String(this));
  });

  // A replacer for `stringify`. What is not plain JSON goes to the function `name` of values.js.
  const encoder = (name) =>
    function (key, value) {
      const original = this[key];
      const isPlain =
        typeof original === "object"
          ? original === null || Array.isArray(value) || value?.constructor === Object
          : typeof original === "string"
            ? value.isWellFormed()
            : typeof original === "boolean" || (typeof original === "number" && Math.abs(value) < 2 ** 53);
      return isPlain ? value : part("values")[name](key, value, original);
    };
  const [forTool, forResult, forLog] = ["forTool", "forResult", "forLog"].map(encoder);

  function shown(value, depth = 0) {
    if (Object(value) !== value) return String(value);
    if (value instanceof Error) {
      const causes = value instanceof AggregateError ? value.errors : "cause" in value ? [value.cause] : [];
      const listed = depth < 3 ? causes.slice(0, 5) : [];
      return [String(value), ...listed.map((it) => shown(it, depth + 1))].join("\nCaused by: ");
    }
    try {
      return stringify(value, forLog);
    } catch {
      return "[an object that contains itself]";
    }
  }

  // Tools

  const unanswered = new Map();
  let made = [];
  let callCount = 0;

  function call(tool, args = {}) {
    // Made here, so that the tool's error has the line of its call.
    const error = new Error();
    const line = lineOf(error);
    if (callCount >= maxCalls) fail("calls", line);
    made.push({ tool, arguments: stringify(args, forTool), line });
    const { promise, resolve, reject } = Promise.withResolvers();
    unanswered.set(callCount++, { resolve, reject, error });
    calledAt.set(promise, error);
    lastCall = error;
    return promise;
  }

  function answer(number, result) {
    const { resolve, reject, error } = unanswered.get(number);
    unanswered.delete(number);
    if (result.error === undefined) return resolve(result.value);
    define(error, "message", result.error);
    if ("data" in result) error.data = result.data;
    reject(error);
  }

  // `host.find` gives a tool's index, -1 for the start of names, -2 for a function's member, or a message.
  const members = new Map();
  function member(path, tool) {
    const below = (key) => (path ? `${path}.${key}` : key);
    const target = tool >= 0 ? (args) => call(tool, args) : {};
    const get = (_, key) => {
      if (typeof key !== "string") return target[key];
      const next = below(key);
      if (members.has(next)) return members.get(next);
      const found = host.find(next);
      if (typeof found === "number" && found >= -1) return member(next, found);
      if (found === -2 || key === "then" || key === "toJSON" || key in Object.prototype) return target[key];
      throw new ReferenceError(found);
    };
    const has = (_, key) => typeof key === "string" && host.find(below(key)) >= -1;
    const listed = !path && {
      ownKeys: host.names,
      getOwnPropertyDescriptor: (_, key) =>
        has(_, key) ? { value: get(_, key), enumerable: true, configurable: true } : undefined,
    };
    const proxy = new Proxy(target, { get, has, ...listed });
    members.set(path, proxy);
    return proxy;
  }

  // Time and chance

  const clock = { date: 0, elapsed: 0, drift: 0 };
  const RealDate = Date;
  const replaceDate = (value) => define(globalThis, "Date", value).Date;
  Object.defineProperty(globalThis, "Date", { get: () => replaceDate(part("time").Date), set: replaceDate });
  Math.random = () => part("time").random();
  for (const name of ["setTimeout", "setInterval", "clearTimeout", "clearInterval"]) {
    globalThis[name] = (...args) => part("time")[name](...args);
  }

  // Globals

  const log = (...values) => host.log(values.map((it) => shown(it)).join(" ").toWellFormed());
  Object.assign(globalThis, {
    tools: member("", -1),
    console: new Proxy({ assert: (holds, ...values) => holds || log("Assertion failed:", ...values) }, { get: (own, key) => own[key] ?? log }),
    performance: { now: () => clock.elapsed + (clock.drift += 0.01) },
    structuredClone: (value) => part("values").structuredClone(value),
    // The checker writes calls of these two into a script.
    __thrown(line, value) {
      thrown = { line, value };
      return value;
    },
    __enum: (members) => part("values").enumOf(members),
  });
  for (const [type, name] of [[String, "localeCompare"], [Number, "toLocaleString"]]) {
    define(type.prototype, name, function (...args) {
      return part("locale")[name](this, ...args);
    });
  }
  Error.stackTraceLimit = 24;
  // Code from a string would pass by the checks, and the garbage collector cannot be replayed.
  for (const name of ["eval", "WeakRef", "FinalizationRegistry", "SharedArrayBuffer", "Atomics"]) {
    delete globalThis[name];
  }
  for (const sample of [async () => {}, function* () {}, async function* () {}, () => {}]) {
    function refused() {
      throw new EvalError("A script cannot make code from a string.");
    }
    refused.prototype = Object.getPrototypeOf(sample);
    define(refused.prototype, "constructor", refused);
    globalThis.Function = refused;
  }

  // Steps

  const unhandled = new Map();
  let returned;

  function finish() {
    for (const error of unhandled.values()) failWith(error);
    let json;
    try {
      json = stringify(returned.value, forResult) ?? "null";
    } catch (error) {
      failWith(error);
    }
    if (json.length > maxResult) fail("result");
    host.end(stringify({ returned: json }));
  }

  return {
    globals: Object.getOwnPropertyNames(globalThis),
    failWith,
    // A rejection may get its handler later, so it counts only once the script has ended.
    onRejection: (promise, error, isHandled) => (isHandled ? unhandled.delete(promise) : unhandled.set(promise, error)),
    onEvent(json, script) {
      const { cause, clock: next, result } = parseExactly(json);
      // No clock runs backwards.
      clock.drift = Math.max(0, clock.drift - (next.elapsed - clock.elapsed));
      clock.date = next.date;
      clock.elapsed = next.elapsed;
      if (cause === "begin") script().then((value) => (returned = { value }), failWith);
      else if (cause === "finish") finish();
      else if (cause !== "timer") answer(cause.call, result);
    },
    runDueTimer: () => Boolean(parts.time?.runDueTimer()),
    report() {
      const timer = parts.time?.nextTimer()?.due;
      if (!unanswered.size && timer === undefined) {
        if (returned) finish();
        for (const error of unhandled.values()) failWith(error);
        fail({ error: "The script waits for a promise that nothing will settle." });
      }
      const step = stringify({ step: { calls: made, timer, has_returned: Boolean(returned) } });
      made = [];
      return step;
    },
  };
};
