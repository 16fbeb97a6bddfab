/** Practice from a position of a replay. The address holds the position, and the server hears of no move. */

import "../site/shell.js";
import { advance, newGame } from "../engine/game.js";
import { sha256 } from "../engine/sha256.js";
import { SoloGame } from "../play/solo.js";
import { PlayingView } from "../race/table/view.js";
import { boot } from "../site/boot.js";
import { sound } from "../site/device/sound.js";
import { t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Position } from "../engine/game.js" */

const asked = new URLSearchParams(location.hash.slice(1));
const seed = asked.get("seed");
const moves = asked.get("moves")?.split(" ").filter(Boolean) ?? [];

/** Null if the address has been damaged. */
function startingPosition() {
  /** @type {Position | null} */
  let position = seed ? newGame(boot.variant, seed) : null;
  for (const move of moves) position &&= advance(position, move);
  return position;
}

/** @param {Position} position */
function play(position) {
  const name = `retry:${sha256(location.href)}`;
  // A reload keeps the history's state, and goes on with the attempt. Following the link again starts a new one.
  if (!history.state) SoloGame.forget(name);
  history.replaceState({ isBegun: true }, "");
  const game = new SoloGame(name, position, moves.length);
  show("table");
  const playing = new PlayingView(boot.variant, game);
  const render = () => {
    playing.render();
    fill(byId("rivals"), h("p", { role: "status" }, t(game.isPlaying ? "review.practice" : "review.practice_won")));
  };
  game.onChange = () => {
    render();
    if (!game.isPlaying) sound("won");
  };
  render();
  fill(byId("to-result").querySelector("span") ?? byId("to-result"), t("review.back"));
  const isFromHere = document.referrer.startsWith(location.origin) && history.length > 1;
  byId("to-result").onclick = () => (isFromHere ? history.back() : location.assign("/"));
}

/** @param {"table" | "message"} name */
function show(name) {
  document.body.dataset.view = name;
  byId(name).hidden = false;
}

const position = startingPosition();
if (position) {
  play(position);
} else {
  const home = h("a", { class: "button large", href: "/" }, t("site.home"));
  fill(byId("message"), h("h1", { role: "alert" }, t("review.bad_address")), h("div", { class: "row" }, home));
  show("message");
}
addEventListener("hashchange", () => location.reload());
