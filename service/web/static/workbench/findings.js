// A result in words and numbers: its headline, its key numbers, and a table if it has one.

import { element } from "../shared/dom.js";
import { counted, number, percent, rounded } from "../shared/format.js";
import { columnTitle, findColumn, valueText } from "./columns.js";
import { GATE_DIGITS, fitsForm } from "./gates.js";
import { toFileUnits, transformOf } from "./scales.js";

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
  const parts = [dataset?.name, request.compensate && "compensated", gates && `gated on ${gates}`];
  return parts.filter(Boolean).join(" · ");
}

export function keyNumbers(result) {
  const { n, rows, bandwidth, method, k, span, accuracy, counts, edges, provenance } = result;
  const scale = provenance.request.transform ? ", on the transformed scale" : "";
  const pairs = [
    ["Rows used", number(n)],
    ...Object.entries(LOSSES).map(([step, name]) => [name, rows[step] && number(rows[step])]),
    [`Bandwidth${scale}`, bandwidth && listed(bandwidth)],
    ["Chosen by", method && methodTitle(method)],
    ["Span", span && number(span)],
    ["Neighbours", k && number(k)],
    ["Leave-one-out accuracy", Number.isFinite(accuracy) && percent(accuracy)],
    ["Bins", counts && number(counts.length)],
    [`Bin width${scale}`, edges && number(edges[1] - edges[0])],
  ];
  const known = pairs.filter(([, text]) => text);
  return known.map(([name, text]) => element("div", {}, element("dt", {}, name), element("dd", {}, text)));
}

/** Null if the result has none. `gateOn(request, column, limits)`, if given, is offered for each population. */
export async function mainTable(result, dataset, gateOn) {
  const { regions, rules, classes, recall } = result;
  if (regions) return populationTable(result, dataset, gateOn);
  if (rules) {
    const rows = Object.entries(rules).map(([rule, bandwidth]) => [methodTitle(rule), listed(bandwidth)]);
    return table(["Rule", "Bandwidth"], rows);
  }
  if (recall) {
    const rows = classes.map((name, place) => [String(name), share(recall[place])]);
    return table(["Class", "Recognised, by leave-one-out"], rows);
  }
  return null;
}

async function populationTable({ provenance: { request }, regions, peaks = [] }, dataset, gateOn) {
  const [name] = [request.x].flat();
  const column = findColumn(dataset, name);
  const text = (value) => valueText(column, value);
  const canGate = gateOn && regions.length > 1 && column?.type === "number" && fitsForm(dataset, request);
  const cuts = regions.slice(1).map(({ low }) => low);
  const [thresholds, locations] = await Promise.all(
    [cuts, peaks.map(({ location }) => location)].map((values) => toFileUnits(transformOf(request, name), values)),
  );
  const regionOf = ({ location }) => cuts.filter((cut) => cut <= location).length;

  const rows = regions.map((region, place) => {
    const [low, high] = [thresholds[place - 1], thresholds[place]];
    const range = rangeText(low, high, text);
    const own = locations.filter((_, peak) => regionOf(peaks[peak]) === place);
    return [
      range,
      own.map(text).join("; ") || "–",
      number(region.count),
      share(region.share),
      canGate && gateButton(range, () => gateOn(request, name, gateLimits(low, high))),
    ];
  });
  return table(["Population", "Peak", "Rows", "Share", ""], rows);
}

function rangeText(low, high, text) {
  if (low === undefined) return high === undefined ? "all values" : `below ${text(high)}`;
  return high === undefined ? `${text(low)} and above` : `${text(low)} to ${text(high)}`;
}

/** A row at a threshold belongs to the population above, but a gate keeps both its ends. */
function gateLimits(low, high) {
  const justBelow = (value) => value - (Math.abs(value) || 1) * 10 ** (1 - GATE_DIGITS);
  return {
    ...(low !== undefined && { min: rounded(low, GATE_DIGITS) }),
    ...(high !== undefined && { max: rounded(justBelow(high), GATE_DIGITS) }),
  };
}

function gateButton(range, onclick) {
  const [ariaLabel, title] = [`Gate on this population: ${range}`, "Keep these rows, and look at another column"];
  return element("button", { className: "quiet", ariaLabel, title, onclick }, "Gate", element("span", {}, " on this"));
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
