// Numbers as people read them.

export const DIGITS = 4;
const LOCALE = "en-US"; // As in the figures and the service's messages.
const formats = new Map(); // Making one costs far more than using it.

function formatted(value, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(LOCALE, options));
  return formats.get(key).format(value);
}

export const rounded = (value, digits) => Number(value.toPrecision(digits));

/** To so many significant digits, but with all those before the point. JSON has null for NaN and infinity. */
export function number(value, digits = DIGITS) {
  if (!Number.isFinite(value)) return "not finite";
  const size = Math.abs(value);
  const text =
    size && (size < 1e-4 || size >= 1e12)
      ? rounded(value, digits).toExponential()
      : formatted(value, size < 10 ** digits ? { maximumSignificantDigits: digits } : { maximumFractionDigits: 0 });
  return text.replaceAll("-", "−");
}

/** A rare population keeps two digits. */
export const percent = (share) => `${share < 0.01 ? number(100 * share, 2) : (100 * share).toFixed(1)}%`;

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
