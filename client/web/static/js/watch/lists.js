/** Lists of races. */

import { kindOf } from "../net/kinds.js";
import { byPlace } from "../net/protocol.js";
import { gameText, nameOf } from "../race/names.js";
import { follow } from "../site/connection.js";
import { me } from "../site/player.js";
import { dateText, exactTimeText, t } from "../site/text.js";
import { fill, h } from "../site/ui/dom.js";
import { delayMsOf } from "./showing.js";

/** @import { PlacedSeat } from "../net/protocol.js" */
/** @import { Race, Showcase } from "../net/wire.d.ts" */

/**
 * @param {Race[]} races @param {string[]} held Those whose delayed spectators have yet to see the end.
 * @param {string} [subject] The player whose list it is.
 */
export const raceList = (races, held, subject) =>
  h(
    "ul",
    { class: "races" },
    races.map((race) => raceEntry(race, held.includes(race.id), subject)),
  );

/** @param {Race} race @param {boolean} isHeld @param {string | undefined} subject */
function raceEntry(race, isHeld, subject) {
  const { id, status, started_at, seats, rated } = race;
  const isOwn = seats.some(({ player, ghost }) => player.id === me?.id && !ghost);
  const { apart, title } = kindOf(race);
  const isOver = status === "over" && (isOwn || !isHeld);
  const isBehind = !isOver && delayMsOf(race) > 0;
  const line = (/** @type {PlacedSeat} */ seat) => {
    const outcome =
      seat.status === "cleared" && isOver ? exactTimeText(seat.time_ms) : t("history.cards", { n: seat.peak });
    const place = isOver && seats.length > 1 && ` · ${t("history.place", { n: seat.place })}`;
    return h(
      "span",
      { class: "line" },
      nameOf(seat.player, seat.ghost && !apart),
      h("span", {}, !isBehind && outcome, place),
    );
  };
  const game = [apart && t(title ?? ""), gameText(race), rated && t("account.rated")].filter(Boolean).join(" · ");
  const about = [game, dateText(started_at ?? 0)].map((text) => h("span", {}, text));
  const ranked = isOver ? byPlace(race) : /** @type {PlacedSeat[]} */ (seats);
  const href = isOver ? `/replay/${id}${subject && !isOwn ? `?player=${subject}` : ""}` : `/watch/${id}`;
  return h("li", { "data-key": id }, h("a", { href }, h("span", { class: "about" }, about), ranked.map(line)));
}

/** Keeps the live and recent races in an element. Returns the way to stop. @param {HTMLElement} element */
export const keepShowcase = (element) =>
  follow("races", (/** @type {Showcase} */ lists) => {
    const kinds = /** @type {const} */ (["live", "recent"]).filter((kind) => lists[kind].length > 0);
    element.hidden = kinds.length === 0;
    fill(
      element,
      kinds.map((kind) => h("section", {}, h("h2", {}, t(`history.${kind}`)), raceList(lists[kind], lists.held))),
    );
  });
