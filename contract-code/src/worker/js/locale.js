// The engine has no locales: it sorts "Z" before "a", and ignores every option. These functions
// follow English, and refuse the options that they cannot follow. prelude.js calls this function.
() => {
  const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);

  // Letters decide first, then accents, then case. Punctuation comes before digits and letters.
  function sortKey(text, level, numeric) {
    let key = text.normalize("NFD");
    if (numeric) key = key.replace(/\d+/g, (digits) => digits.padStart(40, "0"));
    if (level === "case") return key.replace(/(\p{Lu})|[^]/gu, (_, upper) => (upper ? "1" : "0"));
    key = key.toLowerCase();
    if (level === "accents") return key.replace(/\P{M}/gu, " ");
    return key.replace(/\p{M}/gu, "").replace(/[^\p{L}\p{N}]/gu, "\0$&");
  }

  // A sort asks for each key many times.
  const keys = new Map();
  function cachedKey(text, level, numeric) {
    if (text.length > 200) return sortKey(text, level, numeric);
    if (keys.size > 10000) keys.clear();
    const name = `${level} ${numeric} ${text}`;
    if (!keys.has(name)) keys.set(name, sortKey(text, level, numeric));
    return keys.get(name);
  }

  const levels = { base: ["letters"], accent: ["letters", "accents"], case: ["letters", "case"] };

  function localeCompare(text, other, _locale, { numeric, sensitivity } = {}) {
    for (const level of levels[sensitivity] ?? ["letters", "accents", "case"]) {
      const order = compare(cachedKey(String(text), level, numeric), cachedKey(String(other), level, numeric));
      if (order) return order;
    }
    return 0;
  }

  function toLocaleString(number, locale = "en", options = {}) {
    const { style = "decimal", currency, minimumFractionDigits, maximumFractionDigits, ...others } = options;
    const isMoney = style === "currency" && currency === "USD";
    const isPercent = style === "percent";
    if (!/^en(-US)?$/.test(locale) || Object.keys(others).length || !(isMoney || isPercent || style === "decimal")) {
      throw new RangeError("A script cannot write a number with this locale or these options. Use `toFixed`.");
    }
    if (!(Math.abs(number) < 1e19)) return String(number);
    const most = maximumFractionDigits ?? Math.max(minimumFractionDigits ?? 0, isMoney ? 2 : isPercent ? 0 : 3);
    const least = minimumFractionDigits ?? Math.min(isMoney ? 2 : 0, most);
    const [whole, fraction = ""] = Math.abs(isPercent ? number * 100 : number).toFixed(most).split(".");
    const kept = fraction.replace(/0+$/, "").padEnd(least, "0");
    const digits = whole.replace(/\B(?=(\d{3})+$)/g, ",") + (kept && `.${kept}`);
    return `${number < 0 ? "-" : ""}${isMoney ? "$" : ""}${digits}${isPercent ? "%" : ""}`;
  }

  return { localeCompare, toLocaleString };
};
