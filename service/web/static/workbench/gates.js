// Parent gates: each keeps the rows in a range of one column, in the file's units, or with one word in it.

import { byId } from "../shared/dom.js";
import { columnOptions, findColumn, isNumeric, readInput, suitInput, valueText } from "./columns.js";
import { toScale, transformOf } from "./scales.js";

const partsOf = (gate) => ({
  select: gate.querySelector("select"),
  ...Object.fromEntries([...gate.querySelectorAll("input")].map((input) => [input.className, input])),
});

export const clearGates = () => byId("gates").replaceChildren();

export const gatedNames = () => [...byId("gates").querySelectorAll("select")].map(({ value }) => value);

/** Returns the gate's column chooser. */
export function addGate(dataset, name, limits = {}) {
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
  for (const [end, value] of Object.entries(limits)) parts[end].value = value;
  gate.querySelector("button").onclick = () => {
    gate.remove();
    byId("add-gate").focus();
  };
  byId("gates").append(gate);
  return parts.select;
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
