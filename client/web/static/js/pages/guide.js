/** How to play: the picture is a real deal, with its piles numbered to match the legend. */

import "../site/shell.js";
import { Board } from "../board/board.js";
import { advance, newGame } from "../engine/game.js";
import { practise } from "../race/going.js";
import { boot } from "../site/boot.js";
import { byId, h } from "../site/dom.js";
import { attempt } from "../site/notices.js";

const dealt = newGame(boot.variant, "how to play");
const { table } = advance(dealt, "draw") ?? dealt;
const board = new Board(byId("picture"), table.variant);
board.show(table);
for (const [index, entry] of [...byId("legend").children].entries()) {
  for (const pile of entry.getAttribute("data-piles")?.split(" ") ?? []) {
    board.slots[pile].append(h("span", { class: "callout" }, index + 1));
    board.slots[pile].classList.add("called-out");
  }
}

byId("practice").onclick = attempt(() => practise(boot.variant));
