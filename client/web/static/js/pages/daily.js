import "../site/shell.js";
import { VARIANTS } from "../engine/variants.js";
import { narrowing } from "../ladder/narrowing.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { dailyResult } from "../race/result/daily_result.js";
import { boot } from "../site/boot.js";
import { follow, whenChanged } from "../site/connection.js";
import { reloadWhenSafe } from "../site/loading.js";
import { goToRace, soloAddress } from "../site/navigation/to_race.js";
import { ensurePlayer, me } from "../site/player.js";
import { exactTimeText, language, t } from "../site/text.js";
import { attempt, confirmed, showRefusal } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { sheet } from "../site/ui/sheet.js";

/** @import { Daily, DailyEntry, Race } from "../net/wire.d.ts" */

const DAY_MS = 24 * 3600 * 1000;
const isToday = boot.is_today;
let daily = boot.daily;
/** The player's own attempt, once it is over. @type {Race | null} */
let result = null;

async function play() {
  await ensurePlayer();
  // Someone on this network may have played since the page was opened.
  /** @type {Daily} */
  const { unranked } = await request("GET", `/api/daily/${daily.variant}`);
  if (unranked === "seen" && !(await confirmed(t("deal.daily"), t("daily.seen"), t("daily.play_unranked")))) return;
  goToRace((await request("POST", `/api/daily/${daily.variant}`)).id, "ready");
}

/** @param {number} days @param {string} text */
function otherDay(days, text) {
  const day = new Date(Date.parse(daily.day) + days * DAY_MS).toISOString().slice(0, 10);
  return h("a", { href: `/daily/${daily.variant}?day=${day}${boot.is_narrowed ? "&following=true" : ""}` }, text);
}

/** @param {DailyEntry} entry */
function row({ place, player, race, peak, time_ms }) {
  const time = exactTimeText(time_ms);
  const cards = `${peak}/${VARIANTS[daily.variant].cards}`;
  const cells = [place, linkedName(player), cards, daily.seed ? h("a", { href: `/replay/${race}` }, time) : time];
  return { key: race, isMine: player.id === me?.id, cells };
}

const day = new Date(daily.day).toLocaleDateString(language, { dateStyle: "long", timeZone: "UTC" });
const nextAt = new Date(daily.ends_at).toLocaleTimeString(language, { timeStyle: "short" });
const nobody = boot.is_narrowed ? "ladder.nobody_followed" : isToday ? "deal.nobody" : "deal.nobody_played";
const headings = ["#", t("event.player"), t("figure.cards"), t("figure.time")];

const draw = () =>
  fill(
    byId("daily"),
    h("h1", {}, t("deal.daily")),
    h("p", { class: "muted" }, `${t(`variant.${daily.variant}`)} · ${day}`),
    isToday && h("p", {}, t("deal.daily_terms", { when: nextAt })),
    !result && daily.unranked === "seen" && h("p", { class: "notice" }, t("daily.seen")),
    isToday &&
      !(me?.account || daily.attempt || daily.unranked) &&
      h("p", { class: "muted" }, h("a", { href: "/account" }, t("daily.log_in_first"))),
    h(
      "div",
      { class: "row" },
      daily.attempt
        ? h("a", { class: "button large", href: `/race/${daily.attempt}` }, t("deal.your_attempt"))
        : isToday && h("button", { class: "primary large", onclick: attempt(play) }, t("deal.play_daily")),
      daily.seed &&
        h("a", { class: "button large", href: soloAddress(daily.variant, daily.seed) }, t("result.play_again")),
    ),
    h("div", { id: "own-result", hidden: !result }, result && dailyResult(daily, result.seats[0], boot.is_narrowed)),
    h("h2", {}, t("deal.board")),
    narrowing(),
    daily.held && h("p", { class: "notice" }, t("deal.result_held")),
    daily.board.length > 0 && h("p", { class: "muted" }, t(daily.seed ? "deal.board_open" : "deal.board_sealed")),
    daily.board.length ? sheet(t("deal.board"), headings, daily.board.map(row)) : h("p", { class: "muted" }, t(nobody)),
    h("div", { class: "row apart" }, otherDay(-1, t("deal.day_before")), !isToday && otherDay(1, t("deal.day_after"))),
  );

async function showOwnResult() {
  /** @type {Race | null} */
  const race = daily.attempt && !daily.held ? await request("GET", `/api/races/${daily.attempt}`) : null;
  result = race?.status === "over" ? race : null;
  draw();
}

async function readOwnPart() {
  daily = await request("GET", `/api/daily/${daily.variant}?day=${daily.day}&following=${boot.is_narrowed}`);
  await showOwnResult();
}

/** The shared board lists only the leaders, so the player's own row may have to be kept. @param {Daily} shared */
function takeBoard({ board, ranked, seed }) {
  const isOwn = (/** @type {DailyEntry} */ { player }) => player.id === me?.id;
  const listed = board.find(isOwn);
  const below = listed ? [] : daily.board.filter(isOwn);
  // Only the server can say what share of a changed field the player beat.
  if (result && daily.place !== null && ranked !== daily.ranked) readOwnPart().catch(() => {});
  daily = { ...daily, ranked, seed, board: [...board, ...below], place: listed?.place ?? daily.place };
  draw();
}

draw();
showOwnResult().catch(showRefusal);
if (boot.is_narrowed) whenChanged(`daily:${daily.variant}:${daily.day}`, () => readOwnPart().catch(() => {}));
else follow(`daily:${daily.variant}:${daily.day}`, takeBoard);
whenChanged("my_activity", () => readOwnPart().catch(() => {}));
if (isToday) follow("today", ({ day }) => day !== daily.day && reloadWhenSafe());
