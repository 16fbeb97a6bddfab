/** The rest of the round, for a race that is one of many on the same deal. */

import { follow } from "../../site/connection.js";
import { t } from "../../site/text.js";
import { h } from "../../site/ui/dom.js";
import { progressBar } from "../table/progress.js";
import { boardView } from "./heat_board.js";

/** @import { HeatBoard, Leaders, Race, Seat } from "../../net/wire.d.ts" */

const LEADERS_AT_THE_TABLE = 3;

/** Undefined until the server has spoken, and null between rounds. @type {HeatBoard | null | undefined} */
let board;

/** @param {Race} race @param {() => void} changed */
export function followHeat({ tournament }, changed) {
  follow(`leaders:${tournament}`, (/** @type {Leaders} */ leaders) => {
    board = leaders.board;
    changed();
  });
}

/** The board, if it is of this race's round. @param {Race} race */
export const boardOf = ({ heat }) => (board && board.round === heat?.round ? board : null);

/** Whether the round has ended since the race was read. @param {Race} race */
export const isHeatOutdated = (race) =>
  Boolean(race.heat?.is_sealed) && board !== undefined && !boardOf(race)?.is_dealt;

/** One's own bar and the leaders', each with its place. @param {Race} race @param {Seat} own */
export function heatBars(race, own) {
  const { rows = [], peaks = [] } = boardOf(race) ?? {};
  const listed = rows.find(({ player }) => player === own.player.id);
  const place = listed?.place ?? peaks.slice(own.peak + 1).reduce((ahead, count) => ahead + count, 1);
  const leaders = rows.filter((row) => row !== listed).slice(0, LEADERS_AT_THE_TABLE);
  const named = (/** @type {string} */ id, /** @type {number} */ n, /** @type {string} */ name) => ({
    id,
    name: `${n}. ${name}`,
    bot: false,
    account: false,
  });
  return [
    { ...own, player: named(own.player.id, place, own.player.name) },
    ...leaders.map((row) => ({
      ...row,
      player: named(row.player, row.place, row.name),
      ghost: false,
      foundation: row.peak,
    })),
  ].map((seat, number) => progressBar(race.variant, seat, number));
}

/** @param {Race} race */
export function heatHeadline({ heat }) {
  return heat?.place ? t("heat.placed", { n: heat.place, all: heat.field }) : null;
}

/** What a finished race counts for, or the board while others are still racing. @param {Race} race */
export function heatOutcome(race) {
  const { heat } = race;
  if (!heat) return null;
  if (heat.place) return h("p", { class: "lead" }, t("heat.points", { n: heat.points }));
  if (!heat.is_sealed) return h("p", { class: "notice" }, t("heat.not_counted"));
  const live = boardOf(race);
  return h("div", { class: "stack" }, h("p", {}, t("heat.still_racing")), live && boardView(live));
}
