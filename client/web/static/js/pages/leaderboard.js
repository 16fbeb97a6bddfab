import "../site/shell.js";
import { averageProgress } from "../ladder/average.js";
import { narrowing } from "../ladder/narrowing.js";
import { bestTime, ratingText } from "../ladder/profile.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { boot } from "../site/boot.js";
import { follow, whenChanged } from "../site/connection.js";
import { raceTheClock } from "../site/navigation/to_race.js";
import { me } from "../site/player.js";
import { exactTimeText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { sheet } from "../site/ui/sheet.js";

/** @import { Child, Leaf } from "../site/ui/dom.js" */

const { variant } = boot.board;

/**
 * @param {"by_average" | "by_rating" | "by_time"} kind @param {string[]} headings
 * @param {(entry: any) => Leaf[]} figures @param {Child[]} ownPart
 */
function board(kind, headings, figures, ...ownPart) {
  const leaders = boot.board[kind];
  const own = leaders.find(({ player }) => player.id === me?.id) ?? boot.board.mine?.[kind];
  const title = t(`ladder.${kind}`);
  const rows = [...new Set([...leaders, ...(own ? [own] : [])])].map((entry) => ({
    key: entry.player.id,
    isMine: entry === own,
    cells: [entry.place, linkedName(entry.player), ...figures(entry)],
  }));
  return h(
    "section",
    { id: kind, class: "panel stack" },
    h("h2", {}, title),
    own && h("p", {}, h("strong", {}, t("ladder.your_place", { place: own.place }))),
    !own && me?.account && rows.length > 0 && h("p", {}, t("ladder.not_listed")),
    ...ownPart,
    rows.length
      ? sheet(title, ["#", t("event.player"), ...headings], rows)
      : h("p", {}, t(boot.is_narrowed ? "ladder.nobody_followed" : "deal.nobody")),
    h("p", { class: "muted" }, t(`ladder.${kind}_terms`)),
  );
}

function draw() {
  const [latest, heldMs] = [boot.statistics?.latest_times[variant], boot.statistics?.held_times[variant]];
  const time = (/** @type {import("../net/wire.d.ts").TimedEntry} */ entry) => [bestTime(entry)];
  fill(
    byId("boards"),
    board(
      "by_average",
      [t("figure.time")],
      time,
      latest && averageProgress(latest, boot.statistics.best_averages[variant]),
      h("button", { class: "primary", onclick: attempt(() => raceTheClock(variant)) }, t("ladder.race_clock")),
    ),
    board("by_rating", [t("ladder.rating"), t("history.title")], (entry) => [ratingText(entry), entry.races]),
    board(
      "by_time",
      [t("figure.time")],
      time,
      heldMs !== undefined && h("p", { class: "notice" }, t("ladder.time_held", { time: exactTimeText(heldMs) })),
    ),
  );
}

async function readAgain() {
  [boot.board, boot.statistics] = await Promise.all([
    request("GET", `/api/leaderboards/${variant}?following=${boot.is_narrowed}`),
    me && request("GET", `/api/players/${me.id}/statistics`),
  ]);
  draw();
}

fill(byId("whom"), narrowing(), me && !me.account && h("a", { href: "/account" }, t("ladder.guest_not_listed")));
draw();
whenChanged("my_activity", () => readAgain().catch(() => {}));
if (boot.is_narrowed) {
  whenChanged(`leaderboard:${variant}`, () => readAgain().catch(() => {}));
} else {
  follow(`leaderboard:${variant}`, (shared) => {
    boot.board = { ...shared, mine: boot.board.mine };
    draw();
  });
}
