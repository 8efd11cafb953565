// A dataset's columns: what to call them, how to show and enter their values, and where to start.

import { element } from "../shared/dom.js";
import { number } from "../shared/format.js";

const DAY = 86_400_000; // Milliseconds. The service counts dates in days since 1970.
const NO_STAIN = /^(fsc|ssc|fs\b|ss\b|time|event|width|pulse)/i;
const ROW_NUMBERS = /^(id|index|row|no\.?|#)$/i;
const METAL = /\d+\)?D[id]$/; // A mass cytometer's channel, such as Nd142Di.
const METAL_COFACTOR = 5;
const LOG_AMPLIFIER_TOP = 10_000; // Analogue cytometers record four decades, from 1.
const MANY_DECADES = 30; // A maximum this many times the median crowds the bulk against the axis.

export const isNumeric = ({ type }) => type !== "text";
const isCytometry = ({ name, spillover }) => Boolean(spillover) || /\.(fcs|lmd)$/i.test(name);

export const findColumn = (dataset, name) => dataset?.columns.find((column) => column.name === name);

export const columnTitle = ({ name, label }) => (label && label !== name ? `${label} (${name})` : name);

export const columnOptions = (columns) =>
  columns.map((column) => element("option", { value: column.name }, columnTitle(column)));

export function valueText(column, value) {
  if (column?.type !== "date") return number(value);
  return new Date(value * DAY).toISOString().slice(0, 10);
}

/** Make an input take a value of this column. */
export function suitInput(input, column) {
  input.value = "";
  input.type = column.type === "date" ? "date" : "number";
}

/** What such an input holds, in the service's numbers; null if it is empty. */
export const readInput = (input) => (input.value ? input.valueAsNumber / (input.type === "date" ? DAY : 1) : null);

export function writeInput(input, value) {
  if (input.type === "date") input.valueAsNumber = value * DAY;
  else input.value = value;
}

/** The numeric columns, those most likely to be of interest first. */
export function byInterest(dataset) {
  const dull = isCytometry(dataset) ? NO_STAIN : ROW_NUMBERS;
  const rank = ({ name, label, min, max }) => (min === max ? 3 : dull.test(name) ? 2 : label ? 0 : 1);
  return dataset.columns.filter(isNumeric).sort((one, other) => rank(one) - rank(other));
}

export function suggestAnalysis(dataset) {
  const [first, second] = byInterest(dataset);
  const isSeries = first.type === "date" || /dose|conc/i.test(first.name);
  return isSeries && second ? "fit" : "populations";
}

/** `kind` is empty for a linear scale. No suggestion loses a row: log10 is only for positive columns. */
export function suggestScale(dataset, { name, type, min, median, max }) {
  if (!isCytometry(dataset)) return { kind: type === "number" && min > 0 && max > MANY_DECADES * median ? "log10" : "" };
  if (NO_STAIN.test(name)) return { kind: "" };
  if (METAL.test(name)) return { kind: "arcsinh", cofactor: METAL_COFACTOR };
  return { kind: min > 0 && max <= LOG_AMPLIFIER_TOP ? "log10" : "arcsinh" };
}
