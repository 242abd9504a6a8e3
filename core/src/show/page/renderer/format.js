// Numbers as text. The locale is fixed, so that a page reads the same everywhere.

const GROUPED = new Intl.NumberFormat("en-US");

/** @param {number} value */
export function grouped(value) {
  return GROUPED.format(value);
}

/**
 * As `1 file` or `2,000 files`.
 * @param {number} amount
 * @param {string} noun
 */
export function count(amount, noun) {
  return `${grouped(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** @param {number | null | undefined} value Rounded already, as the check shows it. */
export function percent(value) {
  return typeof value === "number" ? `${value}%` : "–";
}

/** @param {number | null | undefined} milliseconds */
export function duration(milliseconds) {
  if (typeof milliseconds !== "number") return "–";
  if (milliseconds > 0 && milliseconds < 1) return "<1 ms";
  if (milliseconds < 999.5) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 59_995) return `${(milliseconds / 1000).toFixed(2)} s`;
  const seconds = Math.round(milliseconds / 1000);
  return `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}
