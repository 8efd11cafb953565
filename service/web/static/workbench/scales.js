// People read and type values in the file's units. Jobs work on the transformed scale. The service converts.

import { Problem, call } from "../shared/api.js";

async function convert(transform, values, inverse) {
  if (!transform || !values.length) return values;
  return (await call("POST", "/v1/scales/convert", { json: { transform, values, inverse } })).values;
}

export const toFileUnits = (transform, values) => convert(transform, values, true);

/** An absent value stays absent. */
export async function toScale(transform, value) {
  if (value === null) return undefined;
  const [scaled] = await convert(transform, [value], false);
  if (scaled !== null) return scaled;
  const cure = "Change that limit or threshold, or choose another scale.";
  throw new Problem({ detail: `${value} has no place on the ${transform.kind} scale. ${cure}` });
}

/** A request has one transform for all of its `x`, or one for each of some columns, or none. */
export function transformOf({ transform = {}, x }, name) {
  if (typeof transform.kind === "string") return [x].flat().includes(name) ? transform : undefined;
  return Object.hasOwn(transform, name) ? transform[name] : undefined;
}
