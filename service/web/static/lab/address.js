// The laboratory's state, kept in the address so that a link or a reload brings it back.

import { READERS } from "./settings.js";

const PAUSE = 150; // Milliseconds. Browsers refuse to rewrite the address at the pace of a drag.
let timer;

/** The text of each setting that the address has, and the names of the curves that it hides. */
export function readAddress() {
  const query = new URLSearchParams(location.search);
  return { texts: [...query].filter(([name]) => Object.hasOwn(READERS, name)), hidden: query.getAll("hide") };
}

export function writeAddress(settings, hidden) {
  const given = Object.keys(READERS).filter((name) => settings[name] !== null);
  const query = new URLSearchParams([
    ...given.map((name) => [name, settings[name]]),
    ...hidden.map((name) => ["hide", name]),
  ]);
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", `?${query}`), PAUSE);
}
