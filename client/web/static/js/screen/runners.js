/** Who leads a round that all run at once, at the spectators' time. */

import { follow } from "../site/connection.js";
import { exactTimeText, t } from "../site/text.js";
import { h } from "../site/ui/dom.js";
import { Showing } from "../watch/showing.js";
import { readRace } from "./feed.js";

/** @import { Leaders, Screen } from "../net/wire.d.ts" */
/** @typedef {{ player: string, name: string, status: string, peak: number, time_ms?: number | null }} Runner */

const SHOWN = 5;

/** The server's board, which is never delayed. @type {Runner[]} */
let board = [];
let isFollowing = false;
/** With a delay, the round's races are watched instead. @type {Map<string, { showing?: Showing, runner?: Runner }>} */
const watched = new Map();
let round = 0;

/** @param {string} raceId */
async function watch(raceId) {
  /** @type {{ showing?: Showing, runner?: Runner }} */
  const entry = {};
  watched.set(raceId, entry);
  const race = await readRace(raceId);
  if (!race) return void watched.delete(raceId);
  entry.showing = new Showing(race, null, {
    shown({ seats: [{ player, status, peak, done_ms }] }) {
      const time_ms = status === "cleared" ? done_ms : null;
      entry.runner = { player: player.id, name: player.name, status, peak, time_ms };
    },
    ended() {},
    refused: () => entry.showing?.close(),
  });
}

/** The round's leaders, best first. Call it with each screen. @param {Screen} screen @returns {Promise<Runner[]>} */
export async function leadersOf({ id, traits, delay_s, live, racing }) {
  if (!traits.has_heats) return [];
  if (!delay_s) {
    if (!isFollowing)
      follow(`leaders:${id}`, (/** @type {Leaders} */ leaders) => {
        board = leaders.board?.rows ?? [];
      });
    isFollowing = true;
    return board;
  }
  if (live.length > 0 && live[0].round !== round) {
    round = live[0].round;
    for (const { showing } of watched.values()) showing?.close();
    watched.clear();
  }
  await Promise.all(racing.filter((raceId) => !watched.has(raceId)).map(watch));
  const worth = (/** @type {Runner} */ { status, peak }) => (status === "resigned" ? -1 : peak);
  return [...watched.values()]
    .flatMap(({ runner }) => runner ?? [])
    .sort((one, other) => worth(other) - worth(one) || (one.time_ms ?? 0) - (other.time_ms ?? 0))
    .slice(0, SHOWN);
}

/** @param {Runner[]} leaders @param {Screen} screen @param {string | null | undefined} onAir The runner who is shown. */
export function leadersView(leaders, { standings, players }, onAir) {
  /** @param {string} id @param {number} place @param {string} name @param {string | number} figure */
  const row = (id, place, name, figure) =>
    h("li", { class: id === onAir && "followed" }, h("span", {}, place), h("bdi", {}, name), h("b", {}, figure));
  const figureOf = (/** @type {Runner} */ { status, peak, time_ms }) =>
    time_ms ? exactTimeText(time_ms) : status === "resigned" ? t("status.resigned") : t("heat.cards", { n: peak });
  const scorers = standings.slice(0, SHOWN).filter(({ points }) => points > 0);
  return [
    h("h2", {}, t("heat.board")),
    h(
      "ol",
      {},
      leaders.map((each, index) => row(each.player, index + 1, each.name, figureOf(each))),
    ),
    scorers.length > 0 && h("h2", {}, t("event.standings")),
    h(
      "ol",
      {},
      scorers.map(({ player, place, points }) => row(player, place, players[player].name, points)),
    ),
  ];
}
