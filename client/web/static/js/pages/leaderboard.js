import "../site/shell.js";
import { bestTime, ratingText } from "../ladder/profile.js";
import { linkedName } from "../race/names.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { me } from "../site/player.js";
import { exactTimeText, t } from "../site/text.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { sheet } from "../site/ui/sheet.js";

/**
 * @param {"by_rating" | "by_time"} kind @param {string[]} headings
 * @param {(entry: any) => import("../site/ui/dom.js").Leaf[]} figures
 */
function board(kind, headings, figures) {
  const entries = boot.board[kind];
  const title = t(`ladder.${kind}`);
  const rows = entries.map((entry, index) => ({
    key: entry.player.id,
    isMine: entry.player.id === me?.id,
    cells: [index + 1, linkedName(entry.player), ...figures(entry)],
  }));
  return h(
    "section",
    { class: "panel stack" },
    h("h2", {}, title),
    kind === "by_time" &&
      boot.held_ms !== null &&
      h("p", { class: "notice" }, t("ladder.time_held", { time: exactTimeText(boot.held_ms) })),
    rows.length ? sheet(title, ["#", t("event.player"), ...headings], rows) : h("p", {}, t("deal.nobody")),
    h("p", { class: "muted" }, t(`ladder.${kind}_terms`)),
  );
}

function draw() {
  fill(
    byId("boards"),
    board("by_rating", [t("ladder.rating"), t("history.title")], (entry) => [ratingText(entry), entry.races]),
    board("by_time", [t("figure.time")], (entry) => [bestTime(entry)]),
  );
}

draw();
follow(`leaderboard:${boot.board.variant}`, (latest) => {
  boot.board = latest;
  draw();
});
