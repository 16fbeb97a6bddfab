import { VARIANTS } from "../engine/variants.js";
import { h } from "../site/dom.js";
import { t } from "../site/text.js";
import { nameOf, seatColour } from "./names.js";

/** @import { Seat } from "../net/protocol.js" */

/**
 * A seat's cards on the foundations. The paler part reaches its peak.
 * @param {string} variant @param {Pick<Seat, "player" | "ghost" | "status" | "foundation" | "peak">} seat @param {number} number
 */
export function progressBar(variant, { player, ghost, status, foundation, peak }, number) {
  const { cards } = VARIANTS[variant];
  const isDone = !["waiting", "ready", "playing"].includes(status);
  return h(
    "div",
    { class: "progress", style: seatColour(number), "data-seat": number },
    nameOf(player, ghost),
    h("span", { class: "count" }, isDone && h("span", { class: "status" }, t(`status.${status}`), " "), foundation),
    h(
      "span",
      {
        class: "track",
        role: "progressbar",
        "aria-label": player.name,
        "aria-valuenow": foundation,
        "aria-valuemax": cards,
      },
      h("span", { class: "peak", style: `scale: ${peak / cards} 1` }),
      h("span", { style: `scale: ${foundation / cards} 1` }),
    ),
  );
}
