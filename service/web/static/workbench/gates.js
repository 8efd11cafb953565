// Parent gates: each keeps the rows in a range of one column, in the file's units, or with one word in it.

import { byId } from "../shared/dom.js";
import { rounded } from "../shared/format.js";
import { columnOptions, findColumn, isNumeric, readInput, suitInput, valueText, writeInput } from "./columns.js";
import { toFileUnits, toScale, transformOf } from "./scales.js";

export const GATE_DIGITS = 12; // So many that a gate keeps the very rows that its population counts.

const partsOf = (gate) => ({
  select: gate.querySelector("select"),
  ...Object.fromEntries([...gate.querySelectorAll("input")].map((input) => [input.className, input])),
});

export const clearGates = () => byId("gates").replaceChildren();

export const gatedNames = () => [...byId("gates").querySelectorAll("select")].map(({ value }) => value);

/** Returns the gate's column chooser. */
export function addGate(dataset, name, { word = "", ...limits } = {}) {
  const gate = byId("gate").content.firstElementChild.cloneNode(true);
  const parts = partsOf(gate);

  function suitColumn() {
    const column = findColumn(dataset, parts.select.value);
    parts.word.parentNode.hidden = isNumeric(column);
    for (const end of ["min", "max"]) {
      suitInput(parts[end], column);
      parts[end].parentNode.hidden = !isNumeric(column);
      parts[end].placeholder = column[end] === null ? "" : `${end}. ${valueText(column, column[end])}`;
    }
    parts.word.value = "";
  }

  parts.select.append(...columnOptions(dataset.columns));
  parts.select.value = name;
  parts.select.onchange = suitColumn;
  suitColumn();
  for (const [end, value] of Object.entries(limits)) writeInput(parts[end], value);
  parts.word.value = word;
  gate.querySelector("button").onclick = () => {
    gate.remove();
    byId("add-gate").focus();
  };
  byId("gates").append(gate);
  return parts.select;
}

/** Whether the form has a control for all of a request's compensation and gates. */
export function fitsForm(dataset, { compensate, where }) {
  const fits = ({ column, invert, values, min = 0, max = 0 }) => {
    const found = findColumn(dataset, column);
    if (!found || invert) return false;
    return isNumeric(found) ? !values && [min, max].every(Number.isFinite) : values.length === 1;
  };
  return !(compensate instanceof Object) && (where ?? []).every(fits);
}

/** Show the gates of a request that fits the form, in place of the form's own. */
export async function showGates(dataset, request) {
  const gates = (request.where ?? []).map(async ({ column, values, ...condition }) => {
    const [transform, ends] = [transformOf(request, column), ["min", "max"].filter((end) => end in condition)];
    const limits = await toFileUnits(transform, ends.map((end) => condition[end]));
    const typed = limits.map((limit) => (transform ? rounded(limit, GATE_DIGITS) : limit));
    return [column, { word: values?.[0], ...Object.fromEntries(ends.map((end, place) => [end, typed[place]])) }];
  });
  const settled = await Promise.all(gates);
  clearGates();
  for (const [column, entries] of settled) addGate(dataset, column, entries);
}

/** The `where` of a request whose transforms are settled. A gate with nothing filled in keeps every row. */
export async function readGates(request) {
  const conditions = [...byId("gates").children].map(partsOf).map(async ({ select, min, max, word }) => {
    const column = select.value;
    if (word.value) return { column, values: [word.value] };
    if (!min.value && !max.value) return null;
    const limit = (end) => toScale(transformOf(request, column), readInput(end, end === max));
    return { column, min: await limit(min), max: await limit(max) };
  });
  return (await Promise.all(conditions)).filter(Boolean);
}
