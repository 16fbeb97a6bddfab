/** The player's rooms and unfinished games: a banner for the most pressing, and a list in which to end any of them. */

import { request } from "../../net/api.js";
import { isAgainstTheClock, kindOf } from "../../net/kinds.js";
import { isBeforeStart } from "../../net/protocol.js";
import { boot } from "../boot.js";
import { follow } from "../connection.js";
import { notify } from "../device/notifications.js";
import { sound } from "../device/sound.js";
import { me } from "../player.js";
import { clockText, t } from "../text.js";
import { msUntil } from "../time.js";
import { attempt, closeButton, confirmed, showDialog } from "../ui/dialogs.js";
import { byId, fill, h, icon } from "../ui/dom.js";
import { whenReplaced } from "./in_place.js";

/** @import { Race, UnderWay } from "../../net/wire.d.ts" */

/** The most pressing first. @type {Race[]} */
let games = boot.under_way?.races ?? [];
let drawBanner = () => {};
let drawList = () => {};

/** @param {Race} race */
const isWaitingRoom = (race) => kindOf(race).isRoom && isBeforeStart(race);

/** @param {Race} race */
const otherPeople = ({ seats }) => seats.filter(({ player, ghost }) => player.id !== me?.id && !player.level && !ghost);

/** @param {Race["seats"]} seats */
const namesOf = (seats) => seats.map(({ player }) => `\u2068${player.name || t("duel.nameless")}\u2069`).join(", ");

/** Who is in the room, with the player away from it. @param {Race} race */
const waitingIn = (race) =>
  isWaitingRoom(race) && race.seats.some(({ player, away }) => player.id === me?.id && away)
    ? otherPeople(race).filter(({ away }) => !away)
    : [];

/** Nobody else is in it, and nothing is at stake. @param {Race} race */
const isCasual = (race) =>
  (kindOf(race).isCasual || (kindOf(race).isRoom && race.started_at !== null)) && otherPeople(race).length === 0;

/** Returns a room in which someone has begun to wait for the player, if there is one. @param {UnderWay} latest */
function take({ races }) {
  const before = new Set(games.filter((race) => waitingIn(race).length).map(({ id }) => id));
  games = races;
  drawBanner();
  drawList();
  return games.find((race) => waitingIn(race).length && !before.has(race.id));
}

/** After the player's own act, which should show at once. */
const refresh = async () => take(await request("GET", "/api/me/races"));

/** @param {boolean} isKnown Whether the page came with the list. */
function followGames(isKnown) {
  const stop = follow("my_races", (latest) => {
    const joined = take(latest);
    if (joined && isKnown) {
      sound("call");
      notify(headline(joined), t(`variant.${joined.variant}`), `/race/${joined.id}`);
    }
    isKnown = true;
  });
  whenReplaced(stop);
}

/** @param {HTMLElement} element */
export function keepUnderWay(element) {
  drawBanner = () => {
    element.hidden = games.length === 0;
    fill(element, games.length > 0 && banner(games[0]));
  };
  drawBanner();
  followGames(true);
  addEventListener("raceleft", () => refresh().catch(() => {}));
}

/** For the pages that aren't about playing, where only a room is worth a banner. */
export function remindOfRooms() {
  drawBanner = () => fill(byId("own-room"), games.filter(isWaitingRoom).slice(0, 1).map(banner));
  followGames(false);
}

/** @param {Race} race */
function headline(race) {
  const [variant, waiting] = [t(`variant.${race.variant}_short`), waitingIn(race)];
  if (waiting.length) return t("games.waiting_for_you", { names: namesOf(waiting) });
  return t(isWaitingRoom(race) ? "games.room_open" : "home.under_way", { variant });
}

/** @param {Race} race */
const banner = (race) =>
  h(
    "div",
    { class: "notice game" },
    h("span", {}, headline(race)),
    h("a", { class: "button primary", href: `/race/${race.id}` }, t("home.return")),
    h(
      "button",
      { "aria-label": t("games.all", { n: games.length }), title: t("games.title"), onclick: attempt(showGames) },
      icon("list"),
      games.length > 1 && games.length,
    ),
  );

export async function showGames() {
  await refresh();
  const list = h("div", { class: "stack" });
  drawList = () => {
    const casual = games.filter(isCasual);
    const endAll = async () => {
      if (await confirmed(t("games.end_casual"), t("games.end_casual_means", { n: casual.length }), t("games.end"))) {
        await end(casual);
      }
    };
    fill(
      list,
      casual.length > 1 && h("button", { type: "button", onclick: attempt(endAll) }, t("games.end_casual")),
      games.length ? h("ul", { class: "games" }, games.map(row)) : h("p", {}, t("games.none")),
    );
  };
  drawList();
  showDialog(t("games.title"), list, closeButton());
}

/** @param {Race[]} races */
async function end(races) {
  try {
    for (const { id } of races) await request("POST", `/api/races/${id}/leave`);
  } finally {
    await refresh();
  }
}

/** Such as "Against Hare". @param {Race} race */
export function companyText(race) {
  const rivals = race.seats.filter(({ player, ghost }) => player.id !== me?.id || ghost);
  if (race.tournament_name) return race.tournament_name;
  if (rivals.length) return t("games.against", { names: namesOf(rivals) });
  return t(kindOf(race).title ?? (isAgainstTheClock(race) ? "home.race_clock" : "games.empty_room"));
}

/** @param {Race} race */
function consequence(race) {
  if (race.started_at) return t(race.capacity === 1 ? "table.stop_means_solo" : "games.resign_means");
  const isClosed = !kindOf(race).isRoom || (race.host === me?.id && otherPeople(race).length === 0);
  return t(isClosed ? "room.close_means" : "games.leave_means");
}

/** @param {Race} race */
function row(race) {
  const variant = t(`variant.${race.variant}_short`);
  const endIt = async () => {
    if (await confirmed(`${variant} · ${companyText(race)}`, consequence(race), t("games.end"))) await end([race]);
  };
  return h(
    "li",
    { class: "game", "data-key": race.id },
    h(
      "span",
      {},
      h("a", { href: `/race/${race.id}` }, variant),
      h(
        "small",
        { class: "muted" },
        companyText(race),
        race.started_at && ` · ${clockText(-msUntil(race.started_at))}`,
      ),
    ),
    h("a", { class: "button plain", href: `/race/${race.id}`, "aria-label": t("home.return") }, icon("play")),
    // What leaving a tournament's race costs is explained on its own page.
    !race.tournament && h("button", { type: "button", onclick: attempt(endIt) }, t("games.end")),
  );
}
