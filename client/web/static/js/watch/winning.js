import { request } from "../net/api.js";
import { t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { ReplayView } from "./replaying.js";

/** @import { Analysis, Replay } from "../net/wire.d.ts" */

const MS_A_MOVE = 800;
const MS_A_DRAW = 350;
const PAUSE_MS = 1500;

/**
 * Play a seat's game as it might have gone: its own moves while it could still be won, and then the coach's.
 * Returns false if there is no such line.
 * @param {Replay} replay @param {number} number
 */
export async function showWinningLine(replay, number) {
  const answer = await request("GET", `/api/races/${replay.race}/analysis`).catch(() => null);
  /** @type {Analysis | undefined} */
  const analysis = answer?.seats?.[number];
  if (!analysis?.line.length) return false;
  const count = analysis.winnable_after ?? 0;
  const moves = replay.seats[number].moves.slice(0, count);
  let ms = (moves.at(-1)?.[0] ?? 0) + PAUSE_MS;
  for (const move of analysis.line) {
    ms += move === "draw" ? MS_A_DRAW : MS_A_MOVE;
    moves.push([ms, move]);
  }
  const seat = {
    ...replay.seats[number],
    name: t("coach.name"),
    ghost: false,
    moves,
    done_ms: ms,
    place: 1,
    status: /** @type {const} */ ("cleared"),
  };
  const { playback } = new ReplayView({ ...replay, seats: [seat] }, null);
  const played = replay.seats[number].moves[count];
  const back = h(
    "a",
    { href: `/replay/${replay.race}?seat=${number}&t=${(played?.[0] ?? ms) / 1000}` },
    t("coach.back"),
  );
  fill(byId("caption"), t("coach.line_from", { n: count + 1 }), back);
  playback.showMove(0, count);
  playback.play(true);
  return true;
}
