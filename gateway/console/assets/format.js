
const HOUR = 3600e3;
const DAY = 24 * HOUR;
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

// All times are in UTC.
const format = {
  day: (time) => `${new Date(time).getUTCDate()} ${MONTHS[new Date(time).getUTCMonth()]}`,
  date: (time) => `${format.day(time)} ${new Date(time).getUTCFullYear()}`,
  clock: (time) => new Date(time).toISOString().slice(-13, -8),
  instant: (time) => `${format.date(time)}, ${format.clock(time)} UTC`,
  percent: (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`),
  // No finding is certain.
  confidence: (share) => (share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : format.percent(share)),
  count: (count, noun) => `${format.number(count)} ${noun}${count === 1 ? "" : "s"}`,
  sentence: (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : "."),

  // About three digits, and every digit before the point.
  number(value) {
    const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
    return value.toLocaleString("en", digits).replace("-", "−");
  },
  money: (amount) => (amount < 100 ? amount.toFixed(2) : format.number(amount)),
  quantity: (value, unit) => `${format.number(value)}\u00a0${unit}`.trim(),

  // A reading, its expected value and their difference, all with the decimals that the difference needs.
  comparison({ measured, expected, unit, difference_unit }) {
    const difference = measured - expected;
    const decimals = Math.min(6, Math.max(0, 1 - Math.floor(Math.log10(Math.abs(difference) || 1))));
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    const word = (value, unit, signDisplay = "negative") =>
      `${value.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−")}\u00a0${unit}`.trim();
    return [word(measured, unit), word(expected, unit), word(difference, difference_unit, "exceptZero")];
  },

  hours(hours) {
    if (hours < 1) return format.count(Math.round(hours * 60), "minute");
    return hours < 72 ? format.count(Math.round(hours * 10) / 10, "hour") : format.count(Math.round(hours / 2.4) / 10, "day");
  },

  // One word of a command for a POSIX shell.
  shellWord: (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`),
};
