export const MINUTE = 60e3;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

function digits(value, options) {
  return value.toLocaleString("en", { signDisplay: "negative", ...options }).replace("-", "−");
}

export const format = {
  percent: (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`),
  // No finding is certain.
  confidence: (share) => (share > 0.99 ? ">99%" : share < 0.01 ? "<1%" : format.percent(share)),
  count: (count, noun) => `${format.number(count)} ${noun}${count === 1 ? "" : "s"}`,
  sentence: (text) => text && text[0].toUpperCase() + text.slice(1) + (/[.!?]$/.test(text) ? "" : "."),

  // About three digits, and every digit before the point.
  number: (value) =>
    digits(value, Math.abs(value) >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 }),
  // Every digit that the page was given.
  exact: (value) => digits(value, { maximumSignificantDigits: 9 }),
  quantity: (number, unit) => `${number}\u00a0${unit}`.trim(),
  energy: (kwh) => kwh >= 0.5 && format.quantity(format.number(Math.round(kwh)), "kWh"),

  // A currency's code follows the amount, and its sign goes before.
  money(amount, currency) {
    if (!(amount >= 0.005)) return false;
    const number = amount < 100 ? amount.toFixed(2) : format.number(amount);
    return /^\p{Sc}$/u.test(currency) ? currency + number : format.quantity(number, currency);
  },

  // A reading, its expected value and their difference, all with the decimals that the difference needs.
  comparison({ measured, expected, unit, difference_unit }) {
    const difference = measured - expected;
    const decimals = Math.min(6, Math.max(0, 1 - Math.floor(Math.log10(Math.abs(difference) || 1))));
    const fixed = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    const readings = [measured, expected].map((value) => format.quantity(digits(value, fixed), unit));
    return [...readings, format.quantity(digits(difference, { ...fixed, signDisplay: "exceptZero" }), difference_unit)];
  },

  hours(hours) {
    if (hours < 1) return format.count(Math.round(hours * 60), "minute");
    if (hours < 72) return format.count(Math.round(hours * 10) / 10, "hour");
    return format.count(Math.round(hours / 24), "day");
  },

  // A command for a POSIX shell. Its arguments follow `--` if one of them could pass for an option.
  command(name, names, options) {
    const quote = (text) => (/^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);
    const quoted = names.map(quote).join(" ");
    const rest = names.some((word) => word.startsWith("-")) ? `${options} -- ${quoted}` : `${quoted} ${options}`;
    return `subcool ${name} ${rest}`;
  },
};
