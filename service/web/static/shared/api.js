// Requests to the service.

import { currentKey, refuseKey } from "./key.js";

/** A refused request or a failed job. `fields` are the top-level fields or options at fault. */
export class Problem extends Error {
  constructor({ detail, errors = [] }) {
    super(errors.length === 1 ? errors[0].detail : detail);
    this.fields = errors.map(({ pointer }) => pointer.split("/")[1]);
  }
}

/** The response to a request that succeeded. Any other throws a Problem. */
export async function send(method, path, { json, body, headers } = {}) {
  const key = await currentKey();
  const response = await fetch(path, {
    method,
    body: json ? JSON.stringify(json) : body,
    headers: {
      ...headers,
      ...(json && { "Content-Type": "application/json" }),
      ...(key && { Authorization: `Bearer ${key}` }),
    },
  }).catch(() => {
    throw new Problem({ detail: "The service cannot be reached. Check that it is running, and try again." });
  });
  if (response.ok) return response;
  if (response.status === 401) {
    refuseKey(key);
    return send(method, path, { json, body, headers });
  }
  // A proxy in between may answer with a page of its own.
  throw new Problem(await response.json().catch(() => ({ detail: `The service answered ${response.status}.` })));
}

export const call = async (...request) => (await send(...request)).json();

export const fetchBlob = async (path) => (await send("GET", path)).blob();
