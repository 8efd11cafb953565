// Getting data in: a dropped or chosen file, an example, and the options that settle how a file is read.

import { call } from "../shared/api.js";
import { byId, say, warn } from "../shared/dom.js";
import { counted } from "../shared/format.js";
import { columnTitle, isNumeric } from "./columns.js";

const NO_NUMBERS = "No column of this file holds only numbers.";
const MOST_REMARKS = 3; // On columns that an option could turn from text into numbers.

const readForm = byId("read-form");
const readControls = [...readForm.querySelectorAll("[name]")];
let file = null;
let attempt = 0;
let announce = null;

/** `listener(dataset)` hears of each dataset that is ready to analyse, and of null when there is none. */
export function onDataset(listener) {
  announce = listener;
}

/** Take up a dataset that the service has already. */
export function useDataset(dataset) {
  begin(dataset.name, null);
  showDataset(dataset);
}

/** Drop the dataset from the page, since it has been deleted. */
export function forgetDataset() {
  begin("", null);
}

function begin(name, source) {
  if (source !== file) readForm.reset();
  file = source;
  attempt += 1;
  byId("file-name").textContent = name;
  byId("file-facts").textContent = "";
  byId("chosen").hidden = !name;
  byId("reading").hidden = byId("file-warnings").hidden = byId("read-options").hidden = true;
  say(byId("file-problem"));
  announce(null);
}

async function upload(source, headers = {}) {
  begin(source.name, source);
  const thisAttempt = attempt;
  byId("reading").hidden = false;
  const query = new URLSearchParams([["name", source.name], ...readOptions()]);
  const [dataset, problem] = await call("POST", `/v1/datasets?${query}`, { body: source, headers }).then(
    (answer) => [answer, null],
    (error) => [null, error],
  );
  if (thisAttempt !== attempt) return;
  byId("reading").hidden = true;
  if (dataset) return showDataset(dataset);
  say(byId("file-problem"), problem.message);
  askFor([...(problem.fields ?? []), ...mentioned(problem.message)], true)?.focus();
}

/** A box of several lines gives its option once for each line. */
const readOptions = () =>
  readControls.flatMap(({ name, value }) => value.split("\n").filter(Boolean).map((line) => [name, line]));

const mentioned = (message) => readControls.map(({ name }) => name).filter((name) => message.includes(`\`${name}\``));

/** Offer just the options named, with any that are set, or else all. Returns the first that is named. */
function askFor(names, isUrgent) {
  const asked = readControls.filter(({ name }) => names.includes(name));
  for (const control of readControls) {
    control.parentNode.hidden = asked.length > 0 && !asked.includes(control) && !control.value;
  }
  byId("all-read-options").hidden = !asked.length;
  byId("read-options").hidden = !file;
  byId("read-options").open = Boolean(file) && isUrgent && asked.length > 0;
  return asked[0];
}

function showDataset(dataset) {
  const { rows, columns, warnings } = dataset;
  const hasNumbers = columns.some(isNumeric);
  const doubtful = columns.filter(({ problem }) => problem && mentioned(problem).length).slice(0, MOST_REMARKS);
  const remarks = [
    ...warnings.map(({ message }) => message),
    ...doubtful.map((column) => `The column ${columnTitle(column)} was read as text. ${column.problem}`),
  ];
  byId("file-facts").textContent = `${counted(rows, "row")}, ${counted(columns.length, "column")}`;
  warn(byId("file-warnings"), remarks);
  askFor(remarks.flatMap(mentioned), doubtful.length > 0);
  if (hasNumbers) announce(dataset);
  else say(byId("file-problem"), NO_NUMBERS);
}

async function uploadExample(name) {
  try {
    const response = await fetch(`/examples/${name}`);
    // With this header, an example that is picked again is not stored again.
    const once = { "Idempotency-Key": `${name} ${response.headers.get("ETag")}` };
    await upload(new File([await response.blob()], name), once);
  } catch {
    say(byId("file-problem"), "The example cannot be fetched. Check that the service is running.");
  }
}

for (const button of byId("examples").querySelectorAll("button")) button.onclick = () => uploadExample(button.value);
byId("file").onchange = ({ target }) => {
  if (target.files.length) upload(target.files[0]);
  target.value = ""; // So that the same file can be chosen again once it has been mended.
};
readForm.onsubmit = (event) => {
  event.preventDefault();
  upload(file);
};
byId("all-read-options").onclick = () => {
  askFor([], false);
  byId("read-options").open = true;
  readControls[0].focus();
};

// The whole page takes a drop, since a near miss would have the browser leave the page for the file.
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  byId("drop").classList.add("over");
};
document.ondragleave = () => byId("drop").classList.remove("over");
document.ondrop = (event) => {
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  byId("drop").classList.remove("over");
  if (files.length === 1) upload(files[0]);
  else say(byId("file-problem"), "Drop one file at a time. For many at once, there is the command parzen submit.");
};
