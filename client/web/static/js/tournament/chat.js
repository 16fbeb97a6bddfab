/** Results as plain text, to paste into a chat. */

import { language } from "../site/text.js";

const MEDALS = ["🥇", "🥈", "🥉"];
/** A chat refuses a long message. */
const MOST_ROWS = 32;

/**
 * @param {string} title @param {{ player: string, place: number, points: number }[]} rows
 * @param {Record<string, import("../net/wire.d.ts").Player>} players @param {boolean} hasPoints
 */
export function resultsText(title, rows, players, hasPoints) {
  const lines = rows.slice(0, MOST_ROWS).map(({ player, place, points }) => {
    const score = hasPoints ? ` — ${points.toLocaleString(language)}` : "";
    return `${MEDALS[place - 1] ?? `${place}.`} ${players[player].name}${score}`;
  });
  const link = location.origin + location.pathname + location.search;
  return [title, ...lines, ...(rows.length > MOST_ROWS ? ["…"] : []), link].join("\n");
}
