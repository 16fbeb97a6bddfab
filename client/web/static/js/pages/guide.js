/** How to play: the picture is a real deal, with its piles numbered to match the legend. */

import "../site/shell.js";
import { Board } from "../board/board.js";
import { advance, newGame } from "../engine/game.js";
import { seedIn } from "../race/room/seed_field.js";
import { boot } from "../site/boot.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { soloAddress } from "../site/navigation/to_race.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, h } from "../site/ui/dom.js";

const dealt = newGame(boot.variant, "how to play");
const { table } = advance(dealt, "draw") ?? dealt;
const [{ width, minHeight }] = table.variant.family.plans;
byId("picture").style.setProperty("--shape", `${width} / ${minHeight}`);
const board = new Board(byId("picture"), table.variant);
board.show(table);
for (const [index, entry] of [...byId("pile-notes").children].entries()) {
  for (const pile of entry.getAttribute("data-piles")?.split(" ") ?? []) {
    board.slots[pile].append(h("span", { class: "callout" }, index + 1));
    board.slots[pile].classList.add("called-out");
  }
}

const seedField = /** @type {HTMLInputElement | null} */ (document.getElementById("seed"));
const seedTyped = () => seedField && seedIn(seedField, table.variant);
seedField?.addEventListener("input", seedTyped);
byId("playing").onsubmit = attempt(() => {
  const seed = seedTyped();
  return leaveFor(seed ? soloAddress(boot.variant, seed) : `/play/${boot.variant}`);
});
