/** Which of the house's bots plays most like the player. */

import { VARIANTS } from "../../engine/variants.js";

/** @import { Race } from "../../net/wire.d.ts" */

const GAMES = 5;
/** Fewer make a look at the deal, not a game. */
const LEAST_MOVES = 20;
/** The medium bot's seconds a card in a clear, from `python -m bench bots`. @type {Record<string, number>} */
const MEDIUM_PACE = { backbone: 5.3, freecell: 3.2 };
const USUAL_MEDIUM_PACE = 4.4;
/** As shares of that. The hard bot takes about 0.65, and the easy one 1.7. */
const [HARD_BELOW, EASY_ABOVE] = [0.8, 1.3];

/**
 * Goes by the middle time of their last games, in which one that they didn't clear is the slowest. Null if there is none.
 * @param {Race[]} races Newest first. @param {string} playerId @param {string} variant
 */
export function levelLike(races, playerId, variant) {
  const times = races
    .filter((race) => race.variant === variant)
    .flatMap(({ seats }) => seats.filter(({ player, ghost }) => player.id === playerId && !ghost))
    // Whoever was still playing when a rival cleared might have cleared too, at a pace that isn't known.
    .filter(({ moves, hints, status }) => (moves ?? 0) >= LEAST_MOVES && !hints && status !== "unfinished")
    .slice(0, GAMES)
    .map(({ status, time_ms }) => (status === "cleared" ? (time_ms ?? 0) : Number.MAX_VALUE))
    .sort((one, other) => one - other);
  return times.length ? levelClearingIn(times[Math.floor((times.length - 1) / 2)], variant) : null;
}

/** @param {number} ms @param {string} variant */
export function levelClearingIn(ms, variant) {
  const mediumMs = 1000 * VARIANTS[variant].cards * (MEDIUM_PACE[variant] ?? USUAL_MEDIUM_PACE);
  const share = ms / mediumMs;
  return share < HARD_BELOW ? "hard" : share > EASY_ABOVE ? "easy" : "medium";
}
