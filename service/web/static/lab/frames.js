// Asking for frames as fast as the service answers, and no faster.

import { call } from "../shared/api.js";

const MOST_IN_FLIGHT = 2; // So one slow answer does not stall a drag, and a drag does not flood the service.

/**
 * A function that asks for the frame of a query. While others are under way, only the newest query waits.
 * `show(frame, isNewest)` never gets an older frame after a newer one. `fail(error)` hears only of the newest.
 */
export function frameRequester(show, fail) {
  let [asked, shown, inFlight, waiting] = [0, 0, 0, null];

  async function sendWaiting() {
    if (!waiting || inFlight === MOST_IN_FLIGHT) return;
    const [query, ticket] = [waiting, asked];
    waiting = null;
    inFlight += 1;
    try {
      const frame = await call("GET", `/v1/laboratory?${query}`);
      if (ticket > shown) {
        shown = ticket;
        show(frame, ticket === asked);
      }
    } catch (error) {
      if (ticket === asked) fail(error);
    }
    inFlight -= 1;
    sendWaiting();
  }

  return (query) => {
    asked += 1;
    waiting = new URLSearchParams(Object.entries(query).filter(([, value]) => value !== null));
    sendWaiting();
  };
}
