// `Date`, `Math.random` and timers, which a replay repeats exactly. prelude.js calls this function.
({ clock, RealDate, seedHigh, seedLow }) => {
  // Each look at a clock takes a moment, so that a loop which waits for it comes to an end.
  const now = () => Math.floor(clock.date + (clock.drift += 0.01));
  RealDate.now = now;
  RealDate.prototype.constructor = new Proxy(RealDate, {
    construct: (_, args, type) => Reflect.construct(RealDate, args.length ? args : [now()], type),
    apply: () => String(new RealDate(now())),
  });

  // The engine would ignore a time zone or a format, and give another day or text than was meant.
  for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
    const plain = RealDate.prototype[name];
    RealDate.prototype[name] = function (locale = "en", options = {}) {
      const { timeZone = "UTC", ...others } = options;
      if (/^en(-US)?$/.test(locale) && timeZone === "UTC" && !Object.keys(others).length) return plain.call(this);
      throw new RangeError("A script's dates have no locales or time zones. Use `toISOString` or the `getUTC…` methods.");
    };
  }

  // A counter, mixed by multiplying and shifting.
  let draws = 0;
  function random32() {
    let bits = Math.imul(++draws, 0x9e3779b9) + seedLow;
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b) ^ seedHigh;
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  }
  const random = () => ((random32() >>> 5) * 2 ** 26 + (random32() >>> 6)) / 2 ** 53;

  const timers = []; // In the order in which they are due.
  const active = new Set();
  let timerCount = 0;
  function schedule(timer) {
    timer.due = clock.elapsed + timer.delay;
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

  function runDueTimer() {
    if (!(nextTimer()?.due <= clock.elapsed)) return false;
    const timer = timers.shift();
    if (timer.repeats) schedule(timer);
    else active.delete(timer.id);
    timer.run();
    return true;
  }

  return {
    Date: RealDate.prototype.constructor,
    random,
    setTimeout: setTimer(false),
    setInterval: setTimer(true),
    clearTimeout: clearTimer,
    clearInterval: clearTimer,
    nextTimer,
    runDueTimer,
  };
};
