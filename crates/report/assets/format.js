
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

// All times are in UTC.
const format = {
  day: (time) => `${new Date(time).getUTCDate()} ${MONTHS[new Date(time).getUTCMonth()]}`,
  date: (time) => `${format.day(time)} ${new Date(time).getUTCFullYear()}`,
  clock: (time) => new Date(time).toISOString().slice(-13, -8),
  instant: (time) => `${format.date(time)}, ${format.clock(time)} UTC`,
  percent: (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`),
  count: (count, noun) => `${format.number(count)} ${noun}${count === 1 ? "" : "s"}`,
  sentence: (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : "."),

  // About three digits, and every digit before the point.
  number(value) {
    const digits = Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 };
    return value.toLocaleString("en", digits).replace("-", "−");
  },
  quantity: (value, unit) => `${format.number(value)}\u00a0${unit}`.trim(),
  difference: (value, unit) => (value > 0 ? "+" : "") + format.quantity(value, unit),

  hours(hours) {
    if (hours < 1) return format.count(Math.round(hours * 60), "minute");
    return hours < 72 ? format.count(Math.round(hours * 10) / 10, "hour") : format.count(Math.round(hours / 2.4) / 10, "day");
  },

  // One word of a command for a POSIX shell.
  shellWord: (text) => (/^[\w./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`),
};
