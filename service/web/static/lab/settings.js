// What can be set, and how each setting is read from text, whether that was typed or is in the address.

import { byId } from "../shared/dom.js";

const SEED_BITS = 32;
const WHOLE = /^[+-]?\d+$/;

/** Each gives `{value}`, or `{note}` to say why there is none. A seed that wraps gives both. */
export const READERS = {
  h(text) {
    const [value, { min, max }] = [Number(text), byId("h")];
    if (!(value > 0 && value <= max)) return { note: `h must be a number above 0 and at most ${max}.` };
    return value < min ? { note: `Errors cannot be computed for h below ${min}.` } : { value };
  },
  n(text) {
    const [value, { min, max }] = [Number(text), byId("n")];
    const fits = WHOLE.test(text) && value >= min && value <= max;
    return fits ? { value } : { note: `n must be a whole number from ${min} to ${max}.` };
  },
  seed(text) {
    if (!WHOLE.test(text)) return { note: "The seed must be a whole number." };
    const value = BigInt.asUintN(SEED_BITS, BigInt(text));
    const note = `A seed is an unsigned ${SEED_BITS}-bit number, so ${text} wraps round to ${value}.`;
    return { value: Number(value), ...(value !== BigInt(text) && { note }) };
  },
  mixture(text) {
    const known = [...byId("mixture").options].some(({ value }) => value === text);
    return known ? { value: text } : { note: "There is no distribution of that name." };
  },
};

/** With no `h`, the service takes that of `rule`. With no `low` and `high`, the slider has its usual range. */
export const defaults = () => ({
  mixture: byId("mixture").querySelector("[selected]").value,
  n: Number(byId("n").defaultValue),
  seed: Number(byId("seed").defaultValue),
  h: null,
  rule: null,
  low: null,
  high: null,
});
