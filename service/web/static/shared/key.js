// The API key: asked for when the service needs one, and kept for as long as the tab is open.

import { byId } from "./dom.js";

const STORED = "parzen-key";
const dialog = byId("key-dialog");
let asking = null;

byId("change-key").onclick = () => {
  sessionStorage.removeItem(STORED);
  location.reload(); // All that the page shows belongs to the old key.
};

/** The key to send, or null if none is needed. */
export async function currentKey() {
  if ("needed" in dialog.dataset && !sessionStorage.getItem(STORED)) await ask();
  return sessionStorage.getItem(STORED);
}

/** The service refused `key`, so the next `currentKey` asks for another. */
export function refuseKey(key) {
  dialog.dataset.needed = "";
  byId("change-key").hidden = false;
  if (key && key === sessionStorage.getItem(STORED)) {
    sessionStorage.removeItem(STORED);
    byId("key-refused").hidden = false;
  }
}

/** Requests that need the key at the same time share one dialog. */
function ask() {
  asking ??= new Promise((resolve, reject) => {
    dialog.returnValue = byId("key").value = "";
    dialog.onclose = () => {
      asking = null;
      if (!dialog.returnValue) return reject(new Error("This service needs an API key. Press Change key to give one."));
      sessionStorage.setItem(STORED, byId("key").value.trim());
      resolve();
    };
    dialog.showModal();
  });
  return asking;
}
