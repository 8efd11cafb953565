// Sliders that the pointer and the arrow keys move alike.

import { rounded } from "../shared/format.js";

const DIRECTIONS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/**
 * Call `move(value)` as the slider moves: by `step` for an arrow key, and by ten of them with Shift.
 * Returns a function that moves it as a pointer would.
 */
export function bindSlider(slider, step, move) {
  const moveWithin = (value) => move(Math.min(Math.max(value, slider.min), slider.max));
  const slideTo = (value) => moveWithin(rounded(value, 3));
  slider.oninput = () => slideTo(slider.valueAsNumber);
  slider.onkeydown = (event) => {
    const direction = DIRECTIONS[event.key];
    if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    moveWithin(rounded(slider.valueAsNumber + direction * step * (event.shiftKey ? 10 : 1), 12));
  };
  return slideTo;
}
