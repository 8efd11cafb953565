// The two panels, drawn from a frame.

import { byId } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { linear, logarithmic } from "./axes.js";
import { Chart } from "./chart.js";

// Panel A's height, in heights of the true density: steady for most h, and never so tall that the truth is lost.
const HEADROOM = { least: 1.45, most: 4 };
const BELOW_BEST = 15; // Panel B reaches down to the least MISE divided by this.

export function drawDensities({ truth, estimate, sample }) {
  const [trueTop, estimateTop] = [truth, estimate].map(({ density }) => Math.max(...density));
  const top = Math.min(Math.max(HEADROOM.least * trueTop, 1.03 * estimateTop), HEADROOM.most * trueTop);
  const chart = new Chart(
    byId("densities"),
    { ...linear(truth.x[0], truth.x.at(-1)), title: "x" },
    { ...linear(0, top), title: "Density" },
  );
  chart.area("truth", truth.x, truth.density);
  chart.line("truth", truth.x, truth.density);
  chart.line("estimate", estimate.x, estimate.density);
  chart.rug(sample);
  byId("clipped").hidden = estimateTop <= top;
}

/** The axes follow MISE alone, so a new sample moves no curve but its own. Returns the chart. */
export function drawErrors({ h, curves, errors }, hidden) {
  const mise = curves.mise.filter(Number.isFinite);
  const chart = new Chart(
    byId("errors"),
    { ...logarithmic(curves.h[0], curves.h.at(-1)), title: "Bandwidth h" },
    { ...logarithmic(Math.min(...mise) / BELOW_BEST, 1.4 * Math.max(...mise)), title: "Integrated squared error" },
  );
  chart.mark(h, `h = ${number(h)}`);
  for (const [name, value] of Object.entries(errors)) {
    byId(name).textContent = number(value);
    if (hidden.includes(name)) continue;
    chart.line(name, curves.h, curves[name]);
    chart.dot(name, h, value);
  }
  return chart;
}
