// A dataset's columns: what to call them, how to show and enter their values, and where to start.

import { element } from "../shared/dom.js";
import { DIGITS, number } from "../shared/format.js";

const DAY = 86_400_000; // Milliseconds. The service counts dates in days since 1970.
const NO_STAIN = /^(fsc|ssc|fs\b|ss\b|time|event|width|pulse)/i;
const ROW_NUMBERS = /^(id|index|row|no\.?|#)$/i;
const METAL = /\d+\)?D[id]$/; // A mass cytometer's channel, such as Nd142Di.
const METAL_COFACTOR = 5;
const LOG_AMPLIFIER_TOP = 10_000; // Analogue cytometers record four decades, from 1.
const MANY_DECADES = 30; // A maximum this many times the median crowds the bulk against the axis.

export const isNumeric = ({ type }) => type !== "text";
const hasTimes = ({ min, median, max }) => [min, max, 2 * median].some((days) => days % 1);
const isCytometry = ({ name, spillover }) => Boolean(spillover) || /\.(fcs|lmd)$/i.test(name);

export const findColumn = (dataset, name) => dataset?.columns.find((column) => column.name === name);

export const columnTitle = ({ name, label }) => (label && label !== name ? `${name} (${label})` : name);

export const columnOptions = (columns) =>
  columns.map((column) => element("option", { value: column.name }, columnTitle(column)));

/** Text columns stand apart, yet can be chosen: the service then names the cell that is not a number. */
export function numericOptions({ columns }) {
  const texts = columnOptions(columns.filter((column) => !isNumeric(column)));
  const apart = texts.length ? [element("optgroup", { label: "Read as text" }, ...texts)] : [];
  return [...columnOptions(columns.filter(isNumeric)), ...apart];
}

/** A column far from 0 for its range needs more digits to tell its values apart. */
export function valueText(column = {}, value) {
  const { type, min, max } = column;
  if (type === "date") {
    const moment = new Date(Math.round(value * DAY)).toISOString();
    return moment.slice(0, hasTimes(column) ? 19 : 10).replace("T", " ");
  }
  const shared = Math.floor(Math.log10(Math.abs(value) / (max - min)));
  return number(value, shared > 0 ? Math.min(DIGITS + shared, 15) : DIGITS);
}

/** Make an input take a value of this column. */
export function suitInput(input, column) {
  input.value = "";
  input.type = column.type !== "date" ? "number" : hasTimes(column) ? "datetime-local" : "date";
}

export function writeInput(input, value) {
  input.valueAsNumber = input.type === "number" ? value : Math.round(value * DAY);
}

/** What such an input holds, in the service's numbers; null if it is empty. A day as upper limit counts in full. */
export function readInput({ value, type, valueAsNumber }, isUpper = false) {
  if (!value) return null;
  return type === "number" ? valueAsNumber : (valueAsNumber + (isUpper && type === "date" ? DAY - 1 : 0)) / DAY;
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
  const spansDecades = type === "number" && min > 0 && max > MANY_DECADES * median;
  if (!isCytometry(dataset)) return { kind: spansDecades ? "log10" : "" };
  if (NO_STAIN.test(name)) return { kind: "" };
  if (METAL.test(name)) return { kind: "arcsinh", cofactor: METAL_COFACTOR };
  const staysPositive = min > 0 && !dataset.spillover;
  return { kind: staysPositive && max <= LOG_AMPLIFIER_TOP ? "log10" : "arcsinh" };
}
