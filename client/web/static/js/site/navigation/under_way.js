/** The player's rooms and unfinished games, with a banner for the most pressing. */

import { request } from "../../net/api.js";
import { kindOf } from "../../net/kinds.js";
import { isBeforeStart } from "../../net/protocol.js";
import { boot } from "../boot.js";
import { follow } from "../connection.js";
import { notify } from "../device/notifications.js";
import { sound } from "../device/sound.js";
import { load } from "../loading.js";
import { me } from "../player.js";
import { t } from "../text.js";
import { attempt } from "../ui/dialogs.js";
import { byId, fill, h, icon } from "../ui/dom.js";
import { whenReplaced } from "./in_place.js";

/** @import { Race, UnderWay } from "../../net/wire.d.ts" */

/** The most pressing first. @type {Race[]} */
export let games = boot.under_way?.races ?? [];
let drawBanner = () => {};
let drawList = () => {};

/** @param {Race} race */
const isWaitingRoom = (race) => kindOf(race).isRoom && isBeforeStart(race);

/** @param {Race} race */
export const otherPeople = ({ seats }) =>
  seats.filter(({ player, ghost }) => player.id !== me?.id && !player.level && !ghost);

/** @param {Race["seats"]} seats */
export const namesOf = (seats) =>
  seats.map(({ player }) => `\u2068${player.name || t("duel.nameless")}\u2069`).join(", ");

/** Who is in the room, with the player away from it. @param {Race} race */
const waitingIn = (race) =>
  isWaitingRoom(race) && race.seats.some(({ player, away }) => player.id === me?.id && away)
    ? otherPeople(race).filter(({ away }) => !away)
    : [];

/** Returns a room in which someone has begun to wait for the player, if there is one. @param {UnderWay} latest */
function take({ races }) {
  const before = new Set(games.filter((race) => waitingIn(race).length).map(({ id }) => id));
  games = races;
  drawBanner();
  drawList();
  return games.find((race) => waitingIn(race).length && !before.has(race.id));
}

/** After the player's own act, which should show at once. */
export const refresh = async () => take(await request("GET", "/api/me/races"));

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

/** It takes the place of any earlier list. @param {() => void} draw */
export function keepList(draw) {
  drawList = draw;
  draw();
}

const showGames = async () => (await load(import.meta.resolve("./games_list.js"))).showGames();
