// The analysis form: filled in for a dataset, and read as a job's request.

import { byId, element } from "../shared/dom.js";
import {
  byInterest,
  columnOptions,
  findColumn,
  isNumeric,
  numericOptions,
  readInput,
  suggestAnalysis,
  suggestScale,
  suitInput,
} from "./columns.js";
import { addGate, clearGates, gatedNames, readGates, showGates } from "./gates.js";
import { toScale, transformOf } from "./scales.js";

const ANALYSES = {
  populations: { kind: "density", include: ["peaks"] },
  contours: { kind: "density", include: ["contours"], needsTwo: true },
  histogram: { kind: "histogram" },
  fit: { kind: "regression", include: ["band"], needsTwo: true },
  classes: { kind: "knn" },
  bandwidth: { kind: "bandwidth" },
};
const AXES = ["x", "second"];

const form = byId("analysis");
const radios = form.elements.namedItem("analysis");
const fieldControls = [...form.querySelectorAll("[data-field]")];
const isInUse = (control) => !control.matches(":disabled");
let dataset = null;

export const currentDataset = () => dataset;

/** Offer the analyses of a dataset, set to a likely first one. With null, offer none. */
export function offer(chosen) {
  dataset = chosen;
  form.hidden = !dataset;
  if (!dataset) return;
  form.reset();
  clearGates();
  const [first, second] = byInterest(dataset);
  const classes = dataset.columns.find((column) => !isNumeric(column)) ?? dataset.columns.at(-1);
  fill("x", numericOptions(dataset), first);
  fill("second", [element("option", { value: "" }, "none"), ...numericOptions(dataset)], second);
  fill("y", numericOptions(dataset), second ?? first);
  fill("labels", columnOptions(dataset.columns), classes);
  byId("compensation").hidden = !dataset.spillover;
  byId("compensate").checked = Boolean(dataset.spillover);
  for (const radio of radios) radio.disabled = Boolean(ANALYSES[radio.value].needsTwo) && !second;
  radios.value = suggestAnalysis(dataset);
  AXES.forEach(suitColumn);
  showWhatApplies();
}

/** Keep only one population that `request` found, and turn to the next column that no gate has used. */
export async function gateOn(request, name, limits) {
  await showGates(dataset, request);
  byId("compensate").checked = Boolean(request.compensate);
  addGate(dataset, name, limits);
  const [next] = freshColumns(name);
  if (!next || byId("x").value !== name) return;
  byId("x").value = next.name;
  byId("x").dispatchEvent(new Event("change", { bubbles: true }));
}

/** The kind of job, and its request. */
export async function readRequest() {
  const { kind, include } = ANALYSES[radios.value];
  const axes = AXES.filter((axis) => isInUse(byId(axis)) && byId(axis).value);
  const names = axes.map((axis) => byId(axis).value);
  const transforms = axes.map((axis) => [byId(axis).value, readTransform(axis)]).filter(([, transform]) => transform);
  const request = { dataset: dataset.id, x: names.length > 1 ? names : names[0], include };
  if (transforms.length) request.transform = Object.fromEntries(transforms);
  if (byId("compensate").checked) request.compensate = true;
  for (const select of [byId("y"), byId("labels")].filter(isInUse)) request[select.id] = select.value;
  for (const control of fieldControls.filter(isInUse)) request[control.dataset.field] = readControl(control);

  const threshold = isInUse(byId("threshold")) ? readInput(byId("threshold")) : null;
  const where = await readGates(request);
  if (where.length) request.where = where;
  if (threshold !== null) request.thresholds = [await toScale(transformOf(request, names[0]), threshold)];
  return { kind, request };
}

/** Mark the controls of the fields that the service refused, and no others. */
export function markFaults(fields = []) {
  for (const control of fieldControls) {
    const isFaulty = isInUse(control) && fields.includes(control.dataset.field);
    control.ariaInvalid = isFaulty;
    byId("tuning").open ||= isFaulty;
  }
}

function readControl({ type, checked, value, valueAsNumber }) {
  if (type === "checkbox") return checked;
  if (!value) return undefined;
  return type === "number" ? valueAsNumber : value;
}

function readTransform(axis) {
  const [kind, cofactor] = [byId(`${axis}-scale`).value, byId(`${axis}-cofactor`)];
  return kind && { kind, ...(isInUse(cofactor) && { cofactor: cofactor.valueAsNumber }) };
}

function fill(id, options, column) {
  byId(id).replaceChildren(...options);
  byId(id).value = column?.name ?? "";
}

function suitColumn(axis) {
  const column = findColumn(dataset, byId(axis).value);
  const { kind, cofactor } = column ? suggestScale(dataset, column) : { kind: "" };
  byId(`${axis}-scale`).value = kind;
  byId(`${axis}-cofactor`).value = cofactor ?? byId(`${axis}-cofactor`).defaultValue;
  if (axis === "x") suitInput(byId("threshold"), column);
}

function showWhatApplies() {
  for (const part of form.querySelectorAll("[data-for]")) {
    part.disabled = part.hidden = !part.dataset.for.split(" ").includes(radios.value);
  }
  for (const axis of AXES) {
    const cofactor = byId(`${axis}-cofactor`);
    cofactor.disabled = cofactor.parentNode.hidden = byId(`${axis}-scale`).value !== "arcsinh";
  }
  byId("second").required = Boolean(ANALYSES[radios.value].needsTwo);
  byId("purpose").textContent = form.querySelector("[name=analysis]:checked").dataset.purpose;
}

/** The numeric columns other than this one, best first. Those of a gate come last. */
function freshColumns(taken) {
  const isGated = ({ name }) => gatedNames().includes(name);
  const others = byInterest(dataset).filter(({ name }) => name !== taken);
  return others.sort((one, other) => isGated(one) - isGated(other));
}

/** A second column or a response that is the first column again tells nothing. */
function keepColumnsApart() {
  const [other] = freshColumns(byId("x").value);
  for (const id of ["second", "y"].filter((id) => other && byId(id).value === byId("x").value)) {
    byId(id).value = other.name;
    if (AXES.includes(id)) suitColumn(id);
  }
}

form.onchange = ({ target }) => {
  if (AXES.includes(target.id)) suitColumn(target.id);
  if (target.id === "x") keepColumnsApart();
  showWhatApplies();
};
// A browser cannot point at a bad entry that is folded away.
byId("tuning").addEventListener("invalid", () => (byId("tuning").open = true), { capture: true });
byId("add-gate").onclick = () => addGate(dataset, dataset.columns[0].name).focus();
