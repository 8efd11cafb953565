// The result card: it follows one job to its end, and shows what that found.

import { Problem, call, fetchBlob } from "../shared/api.js";
import { byId, say, showAll, warn } from "../shared/dom.js";
import { currentDataset, markFaults } from "./analysis.js";
import { showCommand } from "./command.js";
import { download } from "./downloads.js";
import { headline, keyNumbers, mainTable, origin } from "./findings.js";
import { rememberTitle } from "./titles.js";

const WAIT = { Prefer: "wait=0.5" }; // The answer comes as the job ends, or in time to move the progress bar.
const STATES = { queued: "Waiting for a worker…", running: "Running…", canceled: "Canceled" };

const card = byId("result");
let turn = 0; // Counts the jobs shown, so that one that has been left behind draws nothing more.
let shownId = null;

/**
 * Show the job that `start()` gives. `onChange()` hears when its status changes, `findDataset(id)` gives
 * a dataset's description if it is at hand, and `gateOn` is offered beside each population.
 */
export async function showJob(start, { onChange, findDataset, gateOn }) {
  clearResult();
  const thisTurn = turn;
  const isLeft = () => thisTurn !== turn;
  card.hidden = false;
  card.ariaBusy = true;
  byId("result-title").textContent = "Starting…";
  try {
    let job = await start();
    for (let status = null; !isLeft(); job = await call("GET", job.links.self, { headers: WAIT })) {
      showProgress(job);
      if (job.status !== status && !job.finished_at) onChange();
      status = job.status;
      if (job.error) throw new Problem(job.error);
      if (job.result) await showFindings(job, findDataset(job.result.provenance.request.dataset), gateOn, isLeft);
      if (job.result || status === "canceled") break;
    }
  } catch (error) {
    if (isLeft()) return;
    if (byId("findings").hidden) byId("result-title").textContent = "No result";
    byId("running").hidden = true;
    showProblem(error);
    markFaults(error.fields);
  }
  onChange();
  if (!isLeft()) card.ariaBusy = false;
}

export function clearResult() {
  turn += 1;
  shownId = null;
  for (const id of ["result", "running", "downloads", "findings"]) byId(id).hidden = true;
  byId("result-source").textContent = "";
  say(byId("result-problem"));
  markFaults();
}

export const isShown = ({ id }) => id === shownId;

const showProblem = (error) => say(byId("result-problem"), error.message);

function showProgress(job) {
  shownId = job.id;
  byId("result-title").textContent = STATES[job.status] ?? "Drawing…";
  byId("running").hidden = job.status === "canceled";
  byId("progress").value = job.progress;
  byId("cancel").disabled = Boolean(job.finished_at);
  byId("cancel").onclick = () => call("POST", job.links.cancel).catch(showProblem);
}

async function showFindings(job, dataset, gateOn, isLeft) {
  const { result } = job;
  const title = headline(result, dataset);
  const isCurrent = dataset && dataset.id === currentDataset()?.id;
  rememberTitle(job, dataset ? `${title} · ${dataset.name}` : title);
  const [table, figure] = await Promise.all([
    mainTable(result, dataset, isCurrent && gateOn),
    fetchBlob(job.links.png).catch((error) => error), // The numbers stand without it.
  ]);
  if (isLeft()) return;

  byId("result-title").textContent = title;
  byId("result-source").textContent = origin(result, dataset);
  byId("numbers").replaceChildren(...keyNumbers(result));
  showAll(byId("table"), table ? [table] : []);
  // What the reader had to say of the file stands beside the file already.
  const said = isCurrent ? dataset.warnings.map(({ message }) => message) : [];
  warn(byId("warnings"), result.warnings.map(({ message }) => message).filter((message) => !said.includes(message)));
  showFigure(figure, title);
  const stem = [dataset?.name.replace(/\.\w+$/, ""), job.kind].filter(Boolean).join("-");
  for (const button of byId("downloads").children) {
    button.onclick = () => download(job.links[button.value], `${stem}.${button.value}`).catch(showProblem);
  }
  byId("running").hidden = true;
  byId("findings").hidden = byId("downloads").hidden = false;
  await showCommand(result);
}

function showFigure(figure, title) {
  const link = byId("figure-link");
  link.hidden = figure instanceof Error;
  if (link.hidden) return showProblem(figure);
  URL.revokeObjectURL(link.href);
  byId("figure").src = link.href = URL.createObjectURL(figure);
  byId("figure").alt = `Figure: ${title}`;
}
