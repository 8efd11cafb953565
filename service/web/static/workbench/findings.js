// A result in words and numbers: its headline, its key numbers, and a table if it has one.

import { element } from "../shared/dom.js";
import { counted, number, percent, rounded } from "../shared/format.js";
import { columnTitle, findColumn, valueText } from "./columns.js";
import { toFileUnits, transformOf } from "./scales.js";

const GATE_DIGITS = 7; // As many as a cytometer's floats hold.
const LOSSES = { where: "Outside the gates", missing: "With a missing cell", transform: "Off the scale" };
const METHODS = {
  normal: "Normal reference",
  scott: "Scott’s rule",
  silverman: "Silverman’s rule",
  sheather_jones: "Sheather–Jones",
  isj: "Improved Sheather–Jones",
  loo: "Leave-one-out",
  lscv: "Least-squares cross-validation",
};

const listed = (values) => values.map((value) => number(value)).join(", ");
const titleIn = (dataset, name) => columnTitle(findColumn(dataset, name) ?? { name });
const methodTitle = (method) => METHODS[method] ?? method;

/** `dataset` may be gone, and a job that came through the API may have had none. */
export function headline({ kind, provenance: { request }, peaks }, dataset) {
  const title = (name) => titleIn(dataset, name);
  const x = [request.x ?? "x"].flat().map(title).join(" and ");
  if (peaks) return `${peaks.length ? counted(peaks.length, "population") : "No clear population"} in ${x}`;
  const headlines = {
    density: `Density of ${x}`,
    histogram: `Histogram of ${x}`,
    bandwidth: `Bandwidth for ${x}`,
    regression: `${title(request.y ?? "y")} against ${x}`,
    knn: `${title(request.labels ?? "Classes")} by ${x}`,
    mise: "Errors on a normal mixture",
  };
  return headlines[kind] ?? kind;
}

/** The file that a result comes from, and what was done to its rows. */
export function origin({ provenance: { request } }, dataset) {
  const gated = new Set((request.where ?? []).flatMap(({ column, columns }) => columns ?? column));
  const gates = [...gated].map((name) => titleIn(dataset, name)).join(", ");
  return [dataset?.name, request.compensate && "compensated", gates && `gated on ${gates}`].filter(Boolean).join(" · ");
}

export function keyNumbers(result) {
  const { n, rows, bandwidth, method, k, span, accuracy, counts, edges, provenance } = result;
  const pairs = [
    ["Rows used", number(n)],
    ...Object.entries(LOSSES).map(([step, name]) => [name, rows[step] && number(rows[step])]),
    [provenance.request.transform ? "Bandwidth, on the transformed scale" : "Bandwidth", bandwidth && listed(bandwidth)],
    ["Chosen by", method && methodTitle(method)],
    ["Span", span && number(span)],
    ["Neighbours", k && number(k)],
    ["Leave-one-out accuracy", Number.isFinite(accuracy) && percent(accuracy)],
    ["Bins", counts && number(counts.length)],
    ["Bin width", edges && number(edges[1] - edges[0])],
  ];
  const known = pairs.filter(([, text]) => text);
  return known.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text)));
}

/** Null if the result has none. `gateOn(column, limits)`, if given, is offered for each population. */
export async function mainTable(result, dataset, gateOn) {
  const { regions, rules, classes, recall } = result;
  if (regions) return populationTable(result, dataset, regions.length > 1 && gateOn);
  if (rules) return table(["Rule", "Bandwidth"], Object.entries(rules).map(([rule, h]) => [methodTitle(rule), listed(h)]));
  if (!recall) return null;
  return table(["Class", "Recognised, by leave-one-out"], classes.map((name, place) => [String(name), share(recall[place])]));
}

async function populationTable({ provenance: { request }, regions, peaks = [] }, dataset, gateOn) {
  const [name] = [request.x].flat();
  const text = (value) => valueText(findColumn(dataset, name), value);
  const cuts = regions.slice(1).map(({ low }) => low);
  const [thresholds, locations] = await Promise.all(
    [cuts, peaks.map(({ location }) => location)].map((values) => toFileUnits(transformOf(request, name), values)),
  );
  const regionOf = ({ location }) => cuts.filter((cut) => cut <= location).length;

  const rows = regions.map((region, place) => {
    const ends = Object.entries({ min: thresholds[place - 1], max: thresholds[place] });
    const limits = Object.fromEntries(
      ends.filter(([, value]) => value !== undefined).map(([end, value]) => [end, rounded(value, GATE_DIGITS)]),
    );
    const range = rangeText(limits, text);
    const own = locations.filter((_, peak) => regionOf(peaks[peak]) === place);
    const gate = { className: "quiet", ariaLabel: `Gate on this population: ${range}`, title: "Keep these rows, and look at another column" };
    return [
      range,
      own.map(text).join("; ") || "–",
      number(region.count),
      share(region.share),
      gateOn && element("button", { ...gate, onclick: () => gateOn(name, limits) }, "Gate", element("span", {}, " on this")),
    ];
  });
  return table(["Population", "Peak", "Rows", "Share", ""], rows);
}

function rangeText({ min, max }, text) {
  if (min === undefined) return max === undefined ? "all values" : `below ${text(max)}`;
  return max === undefined ? `${text(min)} and above` : `${text(min)} to ${text(max)}`;
}

function share(value) {
  if (!Number.isFinite(value)) return number(value);
  const bar = element("progress", { value, ariaHidden: true });
  return element("span", { className: "share" }, element("b", {}, percent(value)), bar);
}

function table(titles, rows) {
  const head = titles.map((title) => element(title ? "th" : "td", { scope: "col" }, title));
  const body = rows.map(([first, ...cells]) =>
    element("tr", {}, element("th", { scope: "row" }, first), ...cells.map((cell) => element("td", {}, cell))),
  );
  return element("table", {}, element("thead", {}, element("tr", {}, ...head)), element("tbody", {}, ...body));
}
