/** The table, its figures and the standings, for a screen reader. */

import { describeTable } from "../board/piles.js";
import { canAuto, onFoundations, percentOf } from "../engine/table.js";
import { t } from "../site/text.js";
import { byId } from "../site/ui/dom.js";
import { announce } from "../site/ui/speech.js";

/** @import { Table } from "../engine/table.js" */
/** @import { Hand } from "../play/hand.js" */

export class Reader {
  /** They are the same for as long as the deal is. @type {Table["faces"] | null} */
  #faces = null;
  #couldFinish = false;
  #hand;

  /** @param {Hand} hand */
  constructor(hand) {
    this.#hand = hand;
    const { board } = hand;
    /** By the key's code. */
    this.keys = {
      KeyT: () => board.table && announce(describeTable(board.table)),
      KeyK: () => announce(figures()),
      KeyP: () => board.table && announce(standings(board.table)),
    };
  }

  /** Call after any change to the game. @param {Table} table */
  follow(table) {
    const { board, game } = this.#hand;
    const isNew = !this.#faces || (game.moves === 0 && table.faces !== this.#faces);
    this.#faces = table.faces;
    if (isNew && game.isPlaying) {
      if (!document.querySelector("dialog[open]")) board.element.focus({ preventScroll: true });
      announce(`${game.moves ? "" : `${t("spoken.dealt")} `}${describeTable(table)}`);
    }
    const canFinish = game.isPlaying && canAuto(table);
    if (canFinish && !this.#couldFinish && document.documentElement.dataset.finish !== "on")
      announce(t("spoken.can_finish"));
    this.#couldFinish = canFinish;
  }
}

/** The clock's label is written to follow it, as in "0:40 left". */
const figures = () =>
  [...document.querySelectorAll("#table .figures > :not([hidden])")]
    .map(({ id, children: [label, figure] }) =>
      id === "clock-figure"
        ? `${figure.textContent} ${label.textContent}.`
        : `${label.textContent}: ${figure.textContent}.`,
    )
    .join(" ");

/** The bars, with the leader's first; or alone, one's own progress. @param {Table} table */
function standings(table) {
  const percentIn = (/** @type {Element} */ bar) => Number(bar.getAttribute("aria-valuenow"));
  const lines = [...byId("rivals").querySelectorAll("[role=progressbar]")]
    .sort((one, other) => percentIn(other) - percentIn(one))
    .map((bar) => {
      const remark = bar.parentElement?.querySelector(".status")?.textContent ?? "";
      return `${bar.getAttribute("aria-label")}: ${remark}${bar.getAttribute("aria-valuetext")}`;
    });
  const own = { percent: percentOf(table), n: onFoundations(table), all: table.variant.cards };
  return lines.join(" ") || t("table.progress", own);
}
