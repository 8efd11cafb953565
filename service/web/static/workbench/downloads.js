// Saving what the service makes. A plain link would not do, since it cannot send an API key.

import { fetchBlob } from "../shared/api.js";
import { element } from "../shared/dom.js";

const KEPT = 60_000; // Milliseconds: long enough for the browser to have taken the content.

export async function download(path, name) {
  const href = URL.createObjectURL(await fetchBlob(path));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEPT);
}
