/** Lists of races. */

import { request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { fill, h } from "../site/dom.js";
import { dateText, exactTimeText, t } from "../site/text.js";

/** @import { Race, Seat } from "../net/protocol.js" */

const REFRESH_MS = 10_000;

/** @param {Race[]} races */
export const raceList = (races) => h("ul", { class: "races" }, races.map(raceEntry));

/** @param {Race} race */
function raceEntry({ id, variant, status, started_at, seats, rated }) {
  const isOver = status === "over";
  const line = (/** @type {Seat} */ seat) => {
    const outcome =
      seat.status === "cleared" && isOver ? exactTimeText(seat.time_ms) : t("history.cards", { n: seat.peak });
    const place = isOver && seats.length > 1 && ` · ${t("history.place", { n: seat.place })}`;
    return h("span", { class: "line" }, nameOf(seat.player, seat.ghost), h("span", {}, outcome, place));
  };
  const game = t(`variant.${variant}`) + (rated ? ` · ${t("account.rated")}` : "");
  const about = [game, dateText(started_at ?? 0)].map((text) => h("span", {}, text));
  const ranked = [...seats].sort((one, other) => one.place - other.place);
  return h(
    "li",
    { "data-key": id },
    h("a", { href: `/${isOver ? "replay" : "watch"}/${id}` }, h("span", { class: "about" }, about), ranked.map(line)),
  );
}

/** Keep the live and recent races in an element. @param {HTMLElement} element */
export async function keepShowcase(element) {
  const lists = document.hidden ? null : await request("GET", "/api/races").catch(() => null);
  if (lists) {
    const kinds = ["live", "recent"].filter((kind) => lists[kind].length > 0);
    element.hidden = kinds.length === 0;
    fill(
      element,
      kinds.map((kind) => h("section", {}, h("h2", {}, t(`history.${kind}`)), raceList(lists[kind].slice(0, 5)))),
    );
  }
  setTimeout(keepShowcase, REFRESH_MS, element);
}
