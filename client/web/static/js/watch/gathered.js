/** A race on the page's own socket. Its messages come in batches, which costs the server far less. */

import { follow } from "../site/connection.js";

/** @import { Listener } from "../net/socket.js" */
/** @import { ToWatcher } from "../net/wire.d.ts" */

const BETWEEN_BATCHES_MS = 2000;

/** Each batch is spread over the wait for the next, so play looks even. @param {string} raceId @param {Listener<ToWatcher>} listener */
export function gathered(raceId, { heard, closed }) {
  let [isOpen, busyUntil, told] = [true, 0, Promise.resolve()];
  const take = (/** @type {{ messages: ToWatcher[] }} */ { messages }) => {
    const now = performance.now();
    const start = Math.max(now, busyUntil);
    messages.forEach((message, index) => {
      if (message.t === "state" && message.race.status === "running")
        message.clock_ms = Math.max(message.clock_ms - BETWEEN_BATCHES_MS, 0);
      busyUntil = start + (Math.max(now + BETWEEN_BATCHES_MS - start, 0) * index) / messages.length;
      const wait = new Promise((resolve) => setTimeout(resolve, busyUntil - now));
      told = told.then(() => wait).then(() => void (isOpen && heard(message)));
    });
  };
  const stop = follow(`watch:${raceId}`, take, closed);
  return {
    close() {
      isOpen = false;
      stop();
    },
  };
}
