// The lists of recent jobs, batches, schedules and files, each with what can be done to it.

import { call, send } from "../shared/api.js";
import { byId, element, say } from "../shared/dom.js";
import { counted, number, percent } from "../shared/format.js";
import { download } from "./downloads.js";
import { jobTitle, kindTitle } from "./titles.js";

const POLL = 1500; // Milliseconds between looks, while work is unfinished.
const FIRST_SHOWN = 5;
const MOST_SHOWN = 1000; // The longest page that the service gives.
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const when = (timestamp) => MOMENT.format(new Date(timestamp));
const isUnfinished = ({ status }) => status === "queued" || status === "running";
const post = (path) => () => send("POST", path);
const cancel = (work) => isUnfinished(work) && ["Cancel", post(work.links.cancel)];
const stateOf = ({ status, progress }) => (status === "running" ? `running, ${percent(progress)}` : status);

// For each list: a record's title, details and state, and its actions besides Delete.
const LISTS = {
  jobs: (job) => ({
    title: jobTitle(job),
    details: when(job.created_at),
    state: stateOf(job),
    actions: [["Show", () => handlers.showJob(job)], cancel(job)],
  }),
  batches(batch) {
    const counts = Object.entries(batch.counts).filter(([, count]) => count);
    const tally = counts.map(([status, count]) => `${number(count)} ${status}`).join(", ");
    const save = (name, link, extension) =>
      batch.finished_at && [name, () => download(batch.links[link], `${link}-${batch.id}.${extension}`)];
    return {
      title: `${kindTitle(batch.kind)} batch`,
      details: `${when(batch.created_at)} · ${tally}`,
      state: stateOf(batch),
      actions: [
        save("Summary", "summary", "csv"),
        batch.counts.succeeded && save("Figure", "png", "png"),
        cancel(batch),
      ],
    };
  },
  schedules: ({ batch, cron, timezone, paused, next_run_at: next, links }) => ({
    title: `${kindTitle(batch.kind)}${batch.tag ? ` of files tagged ${batch.tag}` : ""}`,
    details: `${cron} (${timezone})${paused ? "" : ` · next ${when(next)}`}`,
    state: paused ? "paused" : "active",
    actions: [["Run now", post(links.run)], paused ? ["Resume", post(links.resume)] : ["Pause", post(links.pause)]],
  }),
  datasets: (dataset) => ({
    title: dataset.name,
    details: `${when(dataset.created_at)} · ${counted(dataset.rows, "row")}`,
    actions: [["Use", () => handlers.useDataset(dataset)]],
  }),
};

const limits = Object.fromEntries(Object.keys(LISTS).map((name) => [name, FIRST_SHOWN]));
let handlers = null;
let datasets = [];
let turn = 0;
let timer;

/** `given` has `showJob(job)`, `useDataset(dataset)` and `deleted(record)`. */
export function watchRecent(given) {
  handlers = given;
  for (const name of Object.keys(LISTS)) {
    byId(name).querySelector(".more").onclick = () => {
      limits[name] = Math.min(4 * limits[name], MOST_SHOWN);
      refreshRecent();
    };
  }
  byId("refresh").onclick = () => act(() => {});
  document.onvisibilitychange = () => document.hidden || refreshRecent();
  refreshRecent();
}

export const listedDataset = (id) => datasets.find((dataset) => dataset.id === id);

export async function refreshRecent() {
  const thisTurn = (turn += 1);
  const names = Object.keys(LISTS);
  try {
    const pages = await Promise.all(names.map((name) => call("GET", `/v1/${name}?limit=${limits[name]}`)));
    if (thisTurn !== turn) return;
    const all = Object.assign({}, ...pages);
    datasets = all.datasets;
    names.forEach((name, place) => showList(name, pages[place]));
    byId("recent").hidden = names.every((name) => !all[name].length);
    clearTimeout(timer);
    if (!document.hidden && [...all.jobs, ...all.batches].some(isUnfinished)) timer = setTimeout(refreshRecent, POLL);
  } catch (error) {
    showProblem(error);
  }
}

function showProblem(error) {
  byId("recent").hidden = false;
  say(byId("recent-problem"), error.message);
}

async function act(action) {
  say(byId("recent-problem"));
  try {
    await action();
  } catch (error) {
    showProblem(error);
  }
  await refreshRecent();
}

/** Like replaceChildren, but a child that stays is not touched, so a refresh takes neither focus nor a click. */
function arrange(parent, children) {
  for (const child of [...parent.children]) if (!children.includes(child)) child.remove();
  for (const [place, child] of children.entries()) {
    if (parent.children[place] !== child) parent.insertBefore(child, parent.children[place] ?? null);
  }
}

function showList(name, page) {
  const rows = page[name].map((record) => rowOf(record, LISTS[name](record)));
  arrange(byId(name).querySelector("ul"), rows);
  byId(name).hidden = !rows.length;
  byId(name).querySelector(".more").hidden = page.next_cursor === null || limits[name] === MOST_SHOWN;
}

function newRow({ id }) {
  const parts = ["title", "hint", "state", "actions"].map((className) => element("div", { className }));
  return element("li", { id: `record-${id}` }, ...parts);
}

function rowOf(record, { title, details, state = "", actions }) {
  const row = byId(`record-${record.id}`) ?? newRow(record);
  const [titlePart, detailsPart, statePart, buttons] = row.children;
  titlePart.textContent = title;
  detailsPart.textContent = details;
  statePart.textContent = state;
  statePart.dataset.state = record.status ?? state;
  const offered = [...actions.filter(Boolean), ["Delete", () => remove(record, title)]];
  const kept = (name) => [...buttons.children].find(({ textContent }) => textContent === name);
  const updated = offered.map(([name, action]) =>
    Object.assign(kept(name) ?? element("button", { className: "quiet" }, name), {
      ariaLabel: `${name}: ${title}`,
      onclick: () => act(action),
    }),
  );
  arrange(buttons, updated);
  return row;
}

async function remove(record, title) {
  if (!confirm(`Delete “${title}”? This cannot be undone.`)) return;
  await send("DELETE", record.links.self);
  handlers.deleted(record);
  byId("refresh").focus({ preventScroll: true }); // The button that had the focus is about to go.
}
