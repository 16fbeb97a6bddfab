/** The live board of a round in which everyone races one deal. */

import { me } from "../../site/player.js";
import { exactTimeText, t } from "../../site/text.js";
import { h, icon } from "../../site/ui/dom.js";
import { sheet } from "../../site/ui/sheet.js";

/** @import { HeatBoard } from "../../net/wire.d.ts" */

/** @param {HeatBoard} board */
export const boardText = ({ is_dealt, ready, done, field }) =>
  t(is_dealt ? "heat.done" : "heat.ready", { n: is_dealt ? done : ready, all: field });

/** @param {HeatBoard} board @param {(player: string) => string | null | undefined} [raceOf] */
export function boardView(board, raceOf = () => null) {
  const rows = board.rows.map(({ player, name, place, status, peak, percent, time_ms }) => ({
    key: player,
    isMine: player === me?.id,
    cells: [
      status === "waiting" || status === "ready" ? "" : place,
      h("bdi", {}, name),
      h("strong", {}, peak),
      status === "playing"
        ? h("progress", { max: 100, value: percent, "aria-label": name })
        : time_ms === null
          ? t(`status.${status}`)
          : exactTimeText(time_ms),
      watchLink(raceOf(player), name, true),
    ],
  }));
  return [
    h("p", { class: "muted" }, boardText(board)),
    sheet(t("heat.board"), ["#", t("event.player"), t("figure.cards"), "", ""], rows),
  ];
}

/** @param {string | null | undefined} race @param {string} name @param {boolean} isLive */
export function watchLink(race, name, isLive) {
  const label = t(isLive ? "watch.link" : "watch.see_replay");
  const link = { class: "button plain", href: `/watch/${race}`, "aria-label": `${label}: ${name}`, title: label };
  return race && h("a", link, icon(isLive ? "eye" : "play"));
}
