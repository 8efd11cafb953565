// The laboratory: controls change the settings, the service answers each change with a frame, and the panels draw it.

import { byId, say } from "../shared/dom.js";
import { DIGITS, number, rounded } from "../shared/format.js";
import { readAddress, writeAddress } from "./address.js";
import { frameRequester } from "./frames.js";
import { drawDensities, drawErrors } from "./panels.js";
import { READERS, defaults } from "./settings.js";
import { bindSlider } from "./sliders.js";

const USUAL_RANGE = { low: null, high: null }; // Only a drag keeps a widened range, which must not shift under it.
const toggles = [...byId("curves").querySelectorAll("input")];
const ruleButtons = [...byId("rules").children];
const hiddenCurves = () => toggles.filter(({ checked }) => !checked).map(({ value }) => value);
const requestFrame = frameRequester(showFrame, showFailure);

let settings = defaults();
let frame = null;
let errorChart = null;

function change(changes) {
  settings = { ...settings, ...changes };
  for (const name of Object.keys(READERS).filter((name) => name in changes)) {
    showSetting(name);
    byId(`${name}-note`).textContent = "";
  }
  byId("lab").ariaBusy = true;
  requestFrame(settings);
}

/** Take a setting from text. If that will not do, the setting stays as it was. */
function enter(name, text) {
  const { value, note = "" } = READERS[name](text.trim());
  if (value === undefined) showSetting(name);
  else change({ [name]: value, ...(name === "h" && USUAL_RANGE) });
  byId(`${name}-note`).textContent = value === undefined ? `${note} It stays as it was.` : note;
}

function showSetting(name) {
  const value = settings[name];
  if (value === null) return;
  byId(name).value = name === "h" ? rounded(value, DIGITS) : value;
  const slider = byId(`${name}-slider`);
  if (slider) slider.value = value;
}

function showFrame(answer, isNewest) {
  frame = answer;
  if (isNewest) {
    const wasChosen = settings.h === null;
    const [low, high] = [frame.curves.h[0], frame.curves.h.at(-1)];
    settings = { ...settings, h: frame.h, rule: null, low, high };
    Object.assign(byId("h-slider"), { min: low, max: high, value: frame.h });
    if (wasChosen) showSetting("h");
    writeAddress(settings, hiddenCurves());
  }
  say(byId("problem"));
  draw();
  byId("lab").ariaBusy = !isNewest;
}

function showFailure(error) {
  say(byId("problem"), `The panels are out of date. ${error.message}`);
  byId("lab").ariaBusy = false;
}

function draw() {
  if (!frame) return;
  drawDensities(frame);
  errorChart = drawErrors(frame, hiddenCurves());
  for (const button of ruleButtons) {
    button.querySelector(".value").textContent = number(frame.rules[button.value]);
    button.ariaPressed = frame.rules[button.value] === frame.h;
  }
}

function hideCurves(names) {
  for (const toggle of toggles) toggle.checked = !names.includes(toggle.value);
}

for (const name of Object.keys(READERS)) byId(name).onchange = ({ target }) => enter(name, target.value);
for (const button of ruleButtons) button.onclick = () => change({ h: null, rule: button.value, ...USUAL_RANGE });
bindSlider(byId("n-slider"), 1, (n) => change({ n }));
const slideH = bindSlider(byId("h-slider"), 0.01, (h) => change({ h }));

byId("errors").onpointerdown = byId("errors").onpointermove = (event) => {
  if (event.type === "pointerdown" && event.button === 0) byId("errors").setPointerCapture(event.pointerId);
  // A finger that only lands here may be about to scroll the page.
  const isDrag = event.type === "pointermove" || event.pointerType === "mouse";
  if (errorChart && isDrag && byId("errors").hasPointerCapture(event.pointerId)) {
    slideH(errorChart.x.valueAt(errorChart.placeOf(event)));
  }
};
byId("curves").onchange = () => {
  draw();
  writeAddress(settings, hiddenCurves());
};
byId("new-sample").onclick = () => enter("seed", String(settings.seed + 1));
byId("reset").onclick = () => {
  hideCurves([]);
  change(defaults());
};
new ResizeObserver(draw).observe(byId("errors"));

const address = readAddress();
hideCurves(address.hidden);
change(defaults());
for (const [name, text] of address.texts) enter(name, text);
