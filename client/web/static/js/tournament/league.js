/** What a league's page has besides: the reader's own match, who has yet to play, and extending a window. */

import { nameOf } from "../race/names.js";
import { follow } from "../site/connection.js";
import { matchText, playButton } from "../site/open_matches.js";
import { dateText, t } from "../site/text.js";
import { serverNow } from "../site/time.js";
import { attempt } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { localTime } from "./form.js";
import { matchName } from "./wording.js";

/** @import { Match, OpenMatch, OpenMatches, Tournament } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

const MOST_LISTED = 64;
const DAY_MS = 24 * 3600 * 1000;

/** @param {Match} match @returns {match is Match & { due_at: string, players: string[] }} */
export const isOpen = (match) => match.status === "running" && Boolean(match.due_at);

/** @param {Match} match */
const yetToPlay = ({ players, played }) => players.flatMap((id) => (id && !played.includes(id) ? [id] : []));

/** Null until they are followed. @type {OpenMatch[] | null} */
let ownMatches = null;

/** Only the player is told how far they are through a match. @param {Tournament} event @param {() => void} redraw */
function nextDeal(event, redraw) {
  if (!ownMatches) {
    ownMatches = [];
    follow("my_matches", (/** @type {OpenMatches} */ { matches }) => {
      ownMatches = matches;
      redraw();
    });
  }
  return ownMatches.find(({ tournament }) => tournament === event.id)?.deal;
}

/**
 * The text and the button for the player's open match, if they have one.
 * @param {Tournament} event @param {string} player @param {() => void} redraw
 */
export function ownOpenMatch(event, player, redraw) {
  const match = event.matches.filter(isOpen).find(({ players }) => players.includes(player));
  if (!match) return null;
  const open = { rival: event.players[match.players.find((id) => id !== player) ?? ""], due_at: match.due_at };
  if (event.paused) return [matchText("league.paused", open)];
  if (match.played.includes(player)) return [matchText("league.played", open)];
  const deal = event.best_of > 1 && nextDeal(event, redraw);
  const text = deal ? matchText("league.to_play_deal", open, deal) : matchText("league.to_play", open);
  return [text, playButton({ tournament: event.id, match: match.id }, "gold large")];
}

/** The soonest due come first. @param {Tournament} event */
export function unplayedView(event) {
  const open = event.matches.filter(isOpen).filter((match) => yetToPlay(match).length > 0);
  open.sort((one, other) => Date.parse(one.due_at) - Date.parse(other.due_at));
  const row = (/** @type {typeof open[0]} */ match) =>
    h(
      "li",
      { "data-key": match.id },
      yetToPlay(match).map((id) => h("div", {}, nameOf(event.players[id]))),
      h("small", { class: "muted" }, `${matchName(event, match)} · ${dueText(event, match)}`),
    );
  const more = open.length > MOST_LISTED && h("li", {}, "…");
  return open.length > 0 && h("ul", { class: "games" }, open.slice(0, MOST_LISTED).map(row), more);
}

/** @param {Tournament} event @param {{ due_at: string }} match */
export const dueText = ({ paused }, { due_at }) =>
  paused ? t("event.is_paused") : t("league.due", { when: dateText(due_at) });

/** It offers one more day. @param {Scene["send"]} send @param {{ id: string, due_at: string }} match */
export function extension(send, { id, due_at }) {
  const value = localTime(new Date(Math.max(Date.parse(due_at), serverNow()) + DAY_MS));
  const field = /** @type {HTMLInputElement} */ (h("input", { type: "datetime-local", value }));
  const extend = attempt(async () => {
    await send(`matches/${id}/extend`, { due_at: new Date(field.value || due_at).toISOString() });
    field.closest("dialog")?.close();
  });
  // Enter would otherwise press the dialog's button that closes it.
  field.onkeydown = (press) => void (press.key === "Enter" && extend(press));
  return [
    h("label", {}, t("league.new_due"), field),
    h("button", { type: "button", onclick: extend }, t("league.extend")),
  ];
}
