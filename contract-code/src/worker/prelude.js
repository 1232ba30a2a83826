// What a script finds around it: `tools`, `console`, timers, and clocks that can be replayed.
// This file is one function. It gets the worker's native functions, and gives its steps.
//
// A script can tamper with all of this, and so harm itself. The host trusts nothing from here.
(host, seedHigh, seedLow, maxCalls, maxResult) => {
  const { parse, stringify, rawJSON } = JSON;
  const define = (object, key, value) =>
    Object.defineProperty(object, key, { value, writable: true, configurable: true });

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

  // JSON for what `stringify` would write as `{}` or null. `odd` decides on what JSON cannot hold.
  const encoder = (odd) =>
    function (key, value) {
      const original = this[key];
      switch (typeof original) {
        case "string":
        case "boolean":
        case "undefined":
          return value;
        case "number":
          return Number.isSafeInteger(value) ? value : odd(value, key);
        case "object":
          break;
        default:
          return odd(original, key);
      }
      if (value === null) return original === null ? null : odd(original, key);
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
    if (typeof value === "bigint") return rawJSON(String(value));
    if (!Number.isFinite(value)) {
      refuse(`${typeof value === "function" ? "a function" : String(value)}, which no tool can be sent`, key);
    }
    // So many digits are those of an id that a number has rounded.
    if (Number.isInteger(value) && /^-?\d{15,}[1-9]0*$/.test(value)) {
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
      return Number.isFinite(value) ? value : String(value);
    });
  const asResult = forReader((key) => refuse("a function, which cannot be a result. Call it", key));
  // A text that was cut to a length may end in half of an emoji, which UTF-8 cannot hold.
  function forResult(key, value) {
    return typeof value === "string" ? value.toWellFormed() : asResult.call(this, key, value);
  }
  const forLog = forReader(() => "[function]");

  function shown(value) {
    if (Object(value) !== value || value instanceof Error) return String(value);
    try {
      return stringify(value, forLog);
    } catch {
      return "[an object that contains itself]";
    }
  }

  function structuredClone(value, copies = new Map()) {
    if (Object(value) !== value || typeof value === "function") return value;
    if (!(copies instanceof Map)) return structuredClone(value);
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

  let date = 0;
  let elapsed = 0;
  // Each look at a clock takes a moment, so that a loop which waits for it comes to an end.
  let drift = 0;
  const now = () => Math.floor(date + (drift += 0.01));
  const RealDate = Date;
  RealDate.now = now;
  RealDate.prototype.constructor = globalThis.Date = new Proxy(RealDate, {
    construct: (_, args, type) => Reflect.construct(RealDate, args.length ? args : [now()], type),
    apply: () => String(new RealDate(now())),
  });

  // A counter, mixed by multiplying and shifting.
  let draws = 0;
  function random32() {
    let bits = Math.imul(++draws, 0x9e3779b9) + seedLow;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b) ^ seedHigh;
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }
  Math.random = () => ((random32() >>> 5) * 2 ** 26 + (random32() >>> 6)) / 2 ** 53;

  const timers = []; // In the order in which they are due.
  const active = new Set();
  let timerCount = 0;
  function schedule(timer) {
    timer.due = elapsed + timer.delay;
    timers.splice(timers.findLastIndex((other) => other.due <= timer.due) + 1, 0, timer);
  }
  const setTimer = (repeats) => (callback, delay, ...args) => {
    if (typeof callback !== "function") throw new TypeError("A timer needs a function.");
    active.add(++timerCount);
    delay = Math.min(Math.max(Math.ceil(delay) || 1, 1), 2 ** 31);
    schedule({ id: timerCount, delay, repeats, run: () => callback(...args) });
    return timerCount;
  };
  const clearTimer = (id) => void active.delete(id);
  function nextTimer() {
    while (timers.length && !active.has(timers[0].id)) timers.shift();
    return timers[0];
  }

  // Globals

  const log = (...values) => host.log(values.map(shown).join(" ").toWellFormed());
  Object.assign(globalThis, {
    tools: member("", -1),
    console: new Proxy({ assert: (holds, ...values) => holds || log("Assertion failed:", ...values) }, { get: (own, key) => own[key] ?? log }),
    performance: { now: () => elapsed + (drift += 0.01) },
    setTimeout: setTimer(false),
    setInterval: setTimer(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    structuredClone,
    // The checker writes calls of these two into a script.
    __thrown(line, value) {
      thrown = { line, value };
      return value;
    },
    __enum(members) {
      let next = 0;
      for (const [name, value = next] of Object.entries(members)) {
        members[name] = value;
        if (typeof value === "number") [members[value], next] = [name, value + 1];
      }
      return members;
    },
  });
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
      const { cause, clock, result } = parseExactly(json);
      // No clock runs backwards.
      drift = Math.max(0, drift - (clock.elapsed - elapsed));
      ({ date, elapsed } = clock);
      if (cause === "begin") script().then((value) => (returned = { value }), failWith);
      else if (cause === "finish") finish();
      else if (cause !== "timer") answer(cause.call, result);
    },
    runDueTimer() {
      if (!(nextTimer()?.due <= elapsed)) return false;
      const timer = timers.shift();
      if (timer.repeats) schedule(timer);
      else active.delete(timer.id);
      timer.run();
      return true;
    },
    report() {
      const timer = nextTimer()?.due;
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
