/** The commentator's key that this page was opened with, if any. */

import { thisTab } from "../site/device/storage.js";

const inFragment = () => new URLSearchParams(location.hash.slice(1)).get("key");
let given = inFragment() ?? new URLSearchParams(location.search).get("key");

/** The page's own key, or else the one that this tab was given for the event. @param {string | null} eventId */
export const heldKey = (eventId) => given ?? (eventId ? thisTab.get(`key:${eventId}`) : null);

/** @param {import("../net/wire.d.ts").Race} race */
export const keyTo = (race) => (race.spectate === "commentated" ? heldKey(race.tournament) : null);

/** Lets an event's page pass its key on to its races' pages, without a key in each link. @param {(string | null)[]} eventIds */
export function keepKeyFor(eventIds) {
  const key = eventIds.map(heldKey).find(Boolean);
  for (const id of eventIds) if (id && key) thisTab.set(`key:${id}`, key);
}

/** For a key that no longer works. @param {string | null} eventId */
export function forgetKey(eventId) {
  given = null;
  if (eventId) thisTab.set(`key:${eventId}`, null);
}

// Pasting a link that differs only in its key loads nothing by itself.
addEventListener("hashchange", () => [null, given].includes(inFragment()) || location.reload());
