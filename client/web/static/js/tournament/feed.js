/** Keeping a tournament's document up to date. */

import { follow, listen } from "../site/connection.js";

/** @import { Tournament } from "../net/wire.d.ts" */

/** An answer over HTTP can be ahead of the socket. If that lasts longer than this, the server has gone back. */
const LONGEST_LEAD_MS = 5000;

/**
 * Calls `show` with each newer document. Returns a function that takes the documents that come over HTTP.
 * @param {Tournament} first
 * @param {(event: Tournament) => void} show
 * @param {(isConnected: boolean) => void} connected
 */
export function followEvent(first, show, connected) {
  /** @type {Tournament | null} */
  let heard = null;
  let shownVersion = first.version;
  let leadTimer = 0;

  /** @param {Tournament} event */
  function display(event) {
    clearTimeout(leadTimer);
    leadTimer = 0;
    shownVersion = event.version;
    show(event);
  }

  function displayHeard() {
    if (!heard) return;
    if (heard.version >= shownVersion) display(heard);
    else leadTimer ||= setTimeout(() => heard && display(heard), LONGEST_LEAD_MS);
  }

  follow(`tournament:${first.id}`, (event) => {
    connected(true);
    heard = event;
    displayHeard();
  });
  listen({
    lost() {
      heard = null;
      connected(false);
    },
  });

  return (/** @type {Tournament} */ answer) => {
    if (answer.version <= shownVersion) return;
    display(answer);
    displayHeard();
  };
}
