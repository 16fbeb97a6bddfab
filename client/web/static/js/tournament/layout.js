/** What the brackets of the tournament's page and of its screens have in common. */

/** @typedef {Pick<import("../net/wire.d.ts").Match, "id" | "winner_to" | "status" | "outcome" | "winner" | "players" | "wins">} Match */

/** @param {Match} match @param {number} index */
export function scoreMark({ status, outcome, winner, players, wins }, index) {
  if (status === "pending" || outcome === "bye") return "";
  if (outcome === "tie" && wins[index] === 0) return "½";
  if (status === "running" || outcome === "played" || outcome === "tie") return wins[index];
  return winner === players[index] ? "✓" : "–";
}

/** Gives each match a row, midway between the rows of the matches that feed it. @param {Match[]} matches */
export function placeInRows(matches) {
  /** @type {Map<string | null, Match[]>} */
  const feeders = new Map(matches.map((match) => [match.id, []]));
  /** @type {Map<string, number>} */
  const rows = new Map();
  for (const match of matches) feeders.get(match.winner_to)?.push(match);
  let nextRow = 0;
  /** @param {Match} match @returns {number} */
  function place(match) {
    const before = (feeders.get(match.id) ?? []).map(place);
    const row = before.length ? (before[0] + before[before.length - 1]) / 2 : nextRow++;
    rows.set(match.id, row);
    return row;
  }
  matches.filter((match) => !feeders.has(match.winner_to)).forEach(place);
  return rows;
}
