/** Going to a race's page. Only someone sent there by a press takes a seat unasked, so a link preview never does. */

import { request } from "../net/api.js";
import { ensurePlayer } from "../site/player.js";
import { thisTab } from "../site/storage.js";

/** @typedef {"seated" | "ready"} Arrival */

/** The race whose rematch this tab would follow. */
export const RESULT_SEEN = "result";
const LONGEST_RACE_S = 3600;

/** @param {string} raceId @param {Arrival} arrival */
export function goToRace(raceId, arrival) {
  thisTab.set(`arrival:${raceId}`, arrival);
  thisTab.set(RESULT_SEEN, null);
  location.assign(`/race/${raceId}`);
}

/** How this tab was sent here, if it was. It is told once. @param {string} raceId */
export function takeArrival(raceId) {
  const arrival = thisTab.get(`arrival:${raceId}`);
  thisTab.set(`arrival:${raceId}`, null);
  return arrival;
}

/** @param {object} settings @param {Arrival} arrival */
export async function openRoom(settings, arrival) {
  await ensurePlayer();
  goToRace((await request("POST", "/api/races", settings)).id, arrival);
}

/** @param {string} variant @param {string | null} seed */
export const practise = (variant, seed = null) =>
  openRoom({ variant, seed, seats: 1, countdown_s: 0, time_limit_s: LONGEST_RACE_S }, "ready");

/** @param {string} raceId @param {number} seat */
export async function raceGhost(raceId, seat) {
  await ensurePlayer();
  goToRace((await request("POST", `/api/races/${raceId}/ghost`, { seat })).id, "ready");
}

/** What a form's choice of spectating asks for. @param {FormData} fields */
export function spectatingChosen(fields) {
  const [spectate, delay = 0] = String(fields.get("watched")).split(" ");
  return { spectate, delay_s: Number(delay) };
}

/** At the level that was last chosen. Whoever picks the easy bot wants an easy deal too. @param {string} variant */
export function raceABot(variant) {
  const { level } = document.documentElement.dataset;
  return openRoom({ variant, bots: [level], deal: level === "easy" ? "easy" : "winnable" }, "ready");
}
