/** Going to a race's page. Only someone sent there by a press takes a seat unasked, so a link preview never does. */

import { Refused, request } from "../../net/api.js";
import { isAudible } from "../device/sound.js";
import { thisTab } from "../device/storage.js";
import { load } from "../loading.js";
import { ensurePlayer } from "../player.js";
import { enterInPlace } from "./in_place.js";
import { beginLeaving } from "./leaving.js";

/** @typedef {"seated" | "ready" | null} Arrival */

/** The race whose rematch this tab would follow. */
export const RESULT_SEEN = "result";
const LONGEST_RACE_S = 3600;

/** @param {string} raceId @param {Arrival} arrival */
export function goToRace(raceId, arrival) {
  thisTab.set(`arrival:${raceId}`, arrival);
  thisTab.set(RESULT_SEEN, null);
  beginLeaving();
  // One race takes the place of another in the history, so that Back leads to where the racing began.
  if (location.pathname.startsWith("/race/")) location.replace(`/race/${raceId}`);
  else if (isAudible()) enterInPlace(`/race/${raceId}`);
  else location.assign(`/race/${raceId}`);
}

/** How this tab was sent here, if it was. Reading it clears it. @param {string} raceId */
export function takeArrival(raceId) {
  const arrival = thisTab.get(`arrival:${raceId}`);
  thisTab.set(`arrival:${raceId}`, null);
  return arrival;
}

/** At a limit on open games, the refusal comes with the means to end some. @param {unknown} error @returns {Promise<never>} */
export async function offerToMakeSpace(error) {
  if (error instanceof Refused && (error.code === "too_many" || error.code === "too_many_rooms")) {
    await (await load(import.meta.resolve("./games_list.js"))).showGames();
    throw new Refused("too_many_rooms");
  }
  throw error;
}

/** @param {Record<string, unknown> & { seed?: string | null }} settings @param {Arrival} arrival */
export async function openRoom(settings, arrival) {
  await ensurePlayer();
  const { id } = await request("POST", "/api/races", settings).catch(offerToMakeSpace);
  thisTab.set(`seed:${id}`, settings.seed ?? null);
  goToRace(id, arrival);
}

/** The seed that this tab opened a room with. The server tells nobody until the end. @param {string} raceId */
export const seedAskedFor = (raceId) => thisTab.get(`seed:${raceId}`);

/**
 * The solo game on this deal. The fragment holds it, so the server is told nothing of a file.
 * @param {string} variant @param {string} seed @param {string[]} moves Those that are already made.
 */
export const soloAddress = (variant, seed, moves = []) =>
  `/play/${variant}#${new URLSearchParams(moves.length ? { seed, moves: moves.join(" ") } : { seed })}`;

/** @param {string} variant */
export const raceTheClock = (variant) =>
  openRoom({ variant, seats: 1, countdown_s: 0, time_limit_s: LONGEST_RACE_S }, "ready");

/** @param {string} raceId @param {number} seat */
export async function raceGhost(raceId, seat) {
  await ensurePlayer();
  goToRace((await request("POST", `/api/races/${raceId}/ghost`, { seat }).catch(offerToMakeSpace)).id, "ready");
}

/** @param {string} variant @param {boolean} rated */
export async function askForDuel(variant, rated) {
  goToRace((await request("POST", "/api/duels", { variant, rated })).id, "ready");
}

/** What a form's choice of spectating asks for. @param {FormData} fields */
export function spectatingChosen(fields) {
  const spectate = String(fields.get("watched"));
  return { spectate, delay_s: spectate === "sealed" ? 0 : Number(fields.get("delay_s")) };
}

/** Lets the style sheet show the notes that go with that choice. @param {HTMLFormElement} form */
export function explainSpectating(form) {
  form.dataset.watched = /** @type {RadioNodeList} */ (form.elements.namedItem("watched")).value;
}

/** @param {string} variant @param {string} [level] By default, the one that was last chosen. */
export function raceABot(variant, level = document.documentElement.dataset.level) {
  return openRoom({ variant, bots: [level] }, "ready");
}
