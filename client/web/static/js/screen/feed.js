import { heldKey, keepKeyFor } from "../commentary/holding.js";
import { request } from "../net/api.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";

/** @import { Screen } from "../net/wire.d.ts" */

const REDRAW_MS = 1000;

/**
 * Calls `show` with the event at its spectators' time: after each change, and every second, one call at a time. While no
 * node answers, the last screen stays.
 * @param {(screen: Screen) => Promise<void>} show
 */
export async function followScreen(show) {
  /** @type {Screen | null} */
  let latest = null;
  let wake = () => {};
  follow(`${heldKey(boot.id) === null ? "screen" : "commentators_screen"}:${boot.id}`, (screen) => {
    latest = screen;
    keepKeyFor([boot.id, screen.id]);
    wake();
  });
  for (;;) {
    const due = new Promise((resolve) => {
      wake = () => resolve(null);
      setTimeout(wake, REDRAW_MS);
    });
    if (latest) await show(latest).catch(reportError);
    await due;
  }
}

/** Null if it can't be read just now. @param {string} raceId @returns {Promise<import("../net/wire.d.ts").Race | null>} */
export const readRace = (raceId) => request("GET", `/api/races/${raceId}`).catch(() => null);
