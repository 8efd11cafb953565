// Linear and logarithmic axes: where a value lies along one, from 0 to 1, and where its ticks go.

import { number } from "../shared/format.js";

const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

const integers = (first, last) => Array.from({ length: last - first + 1 }, (_, place) => first + place);
const tick = (value) => ({ value, text: number(value) });

/** Multiples of 1, 2 or 5 times a power of ten, `most` at most. */
function roundValues(low, high, most) {
  const least = (high - low) / most;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(least))).find((size) => size >= least);
  return integers(Math.ceil(low / step), Math.floor(high / step)).map((count) => count * step);
}

function powerOfTen(exponent) {
  const raised = String(exponent).replace("-", "⁻").replace(/\d/g, (digit) => SUPERSCRIPTS[digit]);
  return Math.abs(exponent) > 4 ? { value: 10 ** exponent, text: `10${raised}` } : tick(10 ** exponent);
}

export const linear = (low, high) => ({
  place: (value) => (value - low) / (high - low),
  ticks: (most) => roundValues(low, high, most).map(tick),
});

export function logarithmic(low, high) {
  const [first, last] = [Math.log10(low), Math.log10(high)];
  return {
    place: (value) => (Math.log10(value) - first) / (last - first),
    valueAt: (place) => 10 ** (first + place * (last - first)),
    ticks(most) {
      if (3 * (last - first) > most) return roundValues(first, last, Math.min(most, last - first)).map(powerOfTen);
      const decades = integers(Math.floor(first), Math.floor(last));
      const values = decades.flatMap((exponent) => [1, 2, 5].map((digit) => digit * 10 ** exponent));
      return values.filter((value) => value >= low && value <= high).map(tick);
    },
  };
}
