// The curl command that repeats a job.

import { byId } from "../shared/dom.js";
import { currentKey } from "../shared/key.js";

const quoted = (text) => `'${text.replaceAll("'", String.raw`'\''`)}'`;

/** The key itself is left to the shell, so that the command can be passed around. */
export async function showCommand({ kind, provenance: { request } }) {
  const lines = [
    `curl ${quoted(`${location.origin}/v1/jobs/${kind}`)}`,
    "-H 'Content-Type: application/json' -H 'Prefer: wait=60'",
    ...((await currentKey()) ? ['-H "Authorization: Bearer $PARZEN_API_KEY"'] : []),
    `-d ${quoted(JSON.stringify(request))}`,
  ];
  byId("curl").textContent = lines.join(" \\\n  ");
  byId("copied").textContent = "";
  byId("command").hidden = !request.dataset; // A result does not keep data that was sent inline.
}

byId("copy").onclick = async () => {
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    byId("copied").textContent = "Copied.";
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP from another machine.
    byId("copied").textContent = "It is selected. Copy it with the keyboard.";
  }
};
