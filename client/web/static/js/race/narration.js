/** What a racer who can't see the page is told of the others and of the time. */

import { isBeforeStart } from "../net/protocol.js";
import { t } from "../site/text.js";
import { announce } from "../site/ui/speech.js";
import { boardOf } from "./kinds/heat.js";

/** @import { Race } from "../net/wire.d.ts" */

const MILESTONE_PERCENT = 25;
const WARNINGS_S = [10, 60];

/** The room as it was last told of, by player. @type {Map<string, Race["seats"][number]> | null} */
let room = null;
let milestone = 0;
let warnedAtS = Infinity;

/** Call after any change to the race. @param {Race} race @param {string | undefined} ownId */
export function narrate(race, ownId) {
  const rivals = race.seats.filter(({ player, ghost }) => ghost || player.id !== ownId);
  if (race.status === "running") tellOfTheLead(race, rivals, ownId);
  if (!isBeforeStart(race)) return;
  const now = new Map(rivals.map((seat) => [seat.player.id, { ...seat }]));
  if (room && race.status === "waiting") {
    for (const [id, { player }] of room) if (!now.has(id)) announce(t("spoken.left", { name: player.name }));
    for (const [id, { player, status }] of now)
      if (room.get(id)?.status !== status) announce(`${player.name}: ${t(`status.${status}`)}`);
  }
  room = now;
}

/**
 * Only the first rival to pass each milestone is named, so that a crowd doesn't drown the player's own moves.
 * @param {Race} race @param {Race["seats"]} rivals @param {string | undefined} ownId
 */
function tellOfTheLead(race, rivals, ownId) {
  const [leader] = [
    ...rivals.map(({ player, percent }) => ({ name: player.name, percent })),
    ...(boardOf(race)?.rows.filter(({ player }) => player !== ownId) ?? []),
  ].sort((one, other) => other.percent - one.percent);
  const passed = Math.floor((leader?.percent ?? 0) / MILESTONE_PERCENT);
  if (passed <= milestone) return;
  milestone = passed;
  announce(t("spoken.milestone", { name: leader.name, percent: leader.percent }));
}

/** @param {number} leftMs */
export function warnOfTime(leftMs) {
  const seconds = Math.ceil(leftMs / 1000);
  const warning = WARNINGS_S.find((each) => seconds <= each) ?? Infinity;
  if (warning < warnedAtS && seconds > 0) announce(t("spoken.time_left", { n: seconds }));
  warnedAtS = warning;
}
