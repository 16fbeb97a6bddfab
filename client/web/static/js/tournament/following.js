/** Keeping a tournament's document up to date from its socket. */

import { Socket } from "../net/socket.js";

/** @import { Tournament, Update, ToPage } from "../net/wire.d.ts" */

/** An answer over HTTP can be ahead of the socket. If that lasts longer than this, the server has gone back. */
const LONGEST_LEAD_MS = 5000;

/** Returns a new document, and leaves the old one as it was. @param {Record<string, any>} old @param {Update} update */
export function updated(old, { anew, fields, merged = {}, spliced = {} }) {
  const next = { ...(anew ? {} : old), ...fields };
  for (const [name, items] of Object.entries(merged)) next[name] = { ...old[name], ...items };
  for (const [name, steps] of Object.entries(spliced))
    next[name] = steps.flatMap((step) => (Array.isArray(step) ? runOf(old[name], step) : [step]));
  return next;
}

/** @param {{ place: number }[]} rows @param {number[]} run */
function runOf(rows, [start, count, shift]) {
  const kept = rows.slice(start, start + count);
  return shift ? kept.map((row) => ({ ...row, place: row.place + shift })) : kept;
}

/**
 * Calls `show` with each newer document. Returns a function that takes the documents that come over HTTP.
 * @param {Tournament} first
 * @param {(event: Tournament) => void} show
 * @param {(isConnected: boolean) => void} connected
 */
export function follow(first, show, connected) {
  /** @type {Record<string, any>} */
  let building = {};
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

  new Socket(`/ws/tournament/${first.id}/updates`, {
    heard(/** @type {ToPage} */ message) {
      if (message.t !== "update") return;
      connected(true);
      building = updated(building, message);
      if (message.more) return;
      heard = /** @type {Tournament} */ (building);
      displayHeard();
    },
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
