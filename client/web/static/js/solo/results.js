/** A result waits in this browser until the server has it. The server counts each once, so it is safe to send again. */

import { Refused, request } from "../net/api.js";
import { ensurePlayer, me } from "../site/player.js";
import { allUnsent, keep, recall, unsentResults } from "./saved.js";

/** @import { SoloResult, SoloTally } from "../net/wire.d.ts" */

const SENT_AT_ONCE = 50;
const MOST_UNSENT = 5000;

let sending = Promise.resolve(false);

/** @param {SoloResult} result */
export function record(result) {
  const unsent = allUnsent();
  if (unsent.some((each) => each.result.id === result.id)) return;
  keep("unsent", [...unsent, { account: me?.account ? me.id : null, result }].slice(-MOST_UNSENT));
  sendResults();
}

/** Also fetches the statistics. Resolves to whether the server answered. */
export function sendResults() {
  sending = sending.then(exchange).catch((error) => {
    if (!(error instanceof Refused)) reportError(error);
    return false;
  });
  return sending;
}

async function exchange() {
  do {
    const games = unsentResults().slice(0, SENT_AT_ONCE);
    if (!me && !games.length) break;
    const { id: player, account } = await ensurePlayer();
    // A page that was kept for use with no network can outlive its login.
    if (account && games.length && (await request("GET", "/api/me")).player.id !== player) return false;
    const { variants } = await (games.length
      ? request("POST", "/api/me/solo", { games })
      : request("GET", "/api/me/solo"));
    // These two change together, so a game is either in the one or in the other.
    keep("statistics", { player, variants });
    keep(
      "unsent",
      allUnsent().filter(({ result }) => !games.some(({ id }) => id === result.id)),
    );
  } while (unsentResults().length);
  return true;
}

/** The server's last word, with the games that it hasn't heard of. @param {string} variant @returns {SoloTally | null} */
export function tallyOf(variant) {
  const known = recall("statistics");
  return unsentResults()
    .filter((result) => result.variant === variant)
    .reduce(added, (known && known.player === me?.id && known.variants[variant]) || null);
}

/** @param {SoloTally | null} tally @param {SoloResult} result @returns {SoloTally} */
function added(tally, { won, time_ms, score }) {
  const streak = won ? (tally?.streak ?? 0) + 1 : 0;
  const best = tally?.best_time_ms ?? null;
  return {
    played: (tally?.played ?? 0) + 1,
    won: (tally?.won ?? 0) + Number(won),
    streak,
    best_streak: Math.max(streak, tally?.best_streak ?? 0),
    best_time_ms: won ? Math.min(time_ms, best ?? time_ms) : best,
    best_score: Math.max(score, tally?.best_score ?? score),
  };
}
