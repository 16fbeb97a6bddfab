import { heldKey, keepKeyFor } from "../commentary/holding.js";
import { request } from "../net/api.js";
import { boot } from "../site/boot.js";

/** @import { Screen } from "../net/wire.d.ts" */

const POLL_MS = 1000;

/**
 * Calls `show` every second with the event at its spectators' time. While no node answers, the last screen stays.
 * @param {(screen: Screen) => Promise<void>} show
 */
export async function pollScreen(show) {
  const audience = heldKey(boot.id) === null ? "public" : "commentators";
  for (;;) {
    const screen = await request("GET", `/api/tournaments/${boot.id}/screen?audience=${audience}`).catch(() => null);
    if (screen) keepKeyFor([boot.id, screen.id]);
    if (screen) await show(screen).catch(reportError);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
}

/** Null if it can't be read just now. @param {string} raceId @returns {Promise<import("../net/wire.d.ts").Race | null>} */
export const readRace = (raceId) => request("GET", `/api/races/${raceId}`).catch(() => null);
