/** The waiting room. */

import { roomKeysButton } from "../../commentary/keys.js";
import { request } from "../../net/api.js";
import { kindOf } from "../../net/kinds.js";
import { boot } from "../../site/boot.js";
import { offerToMakeSpace } from "../../site/navigation/to_race.js";
import { askForName, me } from "../../site/player.js";
import { durationText, t } from "../../site/text.js";
import { attempt, closeButton, confirmed, showDialog } from "../../site/ui/dialogs.js";
import { h, icon } from "../../site/ui/dom.js";
import { shareBox } from "../../site/ui/sharing.js";
import { duelTerms } from "../kinds/duel.js";
import { boardOf } from "../kinds/heat.js";
import { boardText } from "../kinds/heat_board.js";
import { dealText, nameOf, seatColour, tag } from "../names.js";
import { awaitedNotices, invitedRows, lacksOnlyItsDeal } from "./missing_players.js";

/** @import { Player, Race, Seat } from "../../net/wire.d.ts" */
/** @import { OwnSeat } from "../table/seat.js" */

/** @param {Race} race @param {OwnSeat | null} own @param {() => Promise<void>} join */
export function roomView(race, own, join) {
  const isHost = Boolean(kindOf(race).isRoom) && (race.host === me?.id || race.stand_in === me?.id);
  const free = race.capacity - race.seats.length;
  const board = boardOf(race);
  const invited = invitedRows(race).slice(0, free);
  return [
    h("h1", {}, t(`variant.${race.variant}`)),
    h(
      "p",
      { class: "muted" },
      t("room.terms", {
        seats: t("room.seats", { n: race.heat?.field ?? race.capacity }),
        time: durationText(race.time_limit_s),
      }),
      // A heat gets its deal with its countdown.
      race.heat && !race.heat.is_sealed ? " · " : ` · ${dealText(race)} · `,
      h("a", { href: `/rules/${race.variant}`, target: "_blank" }, t("site.how_to_play")),
    ),
    h(
      "div",
      { class: "stack" },
      warningsFor(race).map((text) => h("p", { class: "notice" }, text)),
    ),
    kindOf(race).apart && h("p", { class: "notice" }, duelTerms(race)),
    race.heat && h("p", {}, t("heat.one_deal"), " ", h("strong", {}, board && !board.is_dealt && boardText(board))),
    h("div", { class: "stack", role: "status" }, awaitedNotices(race, own)),
    h(
      "ul",
      { class: "seats" },
      race.seats.map((seat, number) => seatRow(race, seat, number, isHost)),
      invited,
      Array.from({ length: free - invited.length }, (_, index) =>
        h("li", { class: "free" }, isHost && index === 0 ? botButton(race) : t("room.free_seat")),
      ),
    ),
    h("div", { class: "row" }, own?.seat ? ownControls(own) : joinButton(free, join)),
    h(
      "div",
      { class: "stack" },
      race.host && free > 0 && [h("h2", {}, t("room.invite")), shareBox(`/race/${race.id}`, t("room.link"))],
    ),
    !kindOf(race).apart && h("p", {}, h("a", { href: `/watch/${race.id}`, target: own && "_blank" }, t("watch.link"))),
    isHost && hostControls(race, free),
  ];
}

/** @param {number} delayS */
export const peekingWarning = (delayS) =>
  delayS ? t("watch.warn_delayed", { delay: durationText(delayS) }) : t("watch.warn_open");

/** @param {Player[]} makers @param {number} delayS */
export const keysWarning = (makers, delayS) =>
  `${t(delayS ? "commentary.warn_delayed" : "commentary.warn", { delay: durationText(delayS) })} ${t("commentary.makers", { names: makers.map(({ name }) => `\u2068${name}\u2069`).join(", ") })}`;

/** What a racer should know before getting ready. @param {Race} race */
function warningsFor({ custom_seed, origin, spectate, delay_s }) {
  return [
    ...(custom_seed && kindOf({ origin }).isRoom ? [t("room.custom_seed")] : []),
    ...(spectate === "open" ? [peekingWarning(delay_s)] : []),
    ...(spectate === "commentated" ? [keysWarning(boot.key_makers, delay_s)] : []),
  ];
}

/** @param {Race} race @param {Seat} seat @param {number} number @param {boolean} isHost */
function seatRow(race, { player, ghost, status, away }, number, isHost) {
  const remove = attempt(async () => {
    if (await confirmed(t("room.remove_who", { name: player.name }), t("room.remove_means"), t("room.remove"))) {
      await request("DELETE", `/api/races/${race.id}/seats/${player.id}`);
    }
  });
  const small = (/** @type {string} */ label, /** @type {string} */ picture, /** @type {typeof remove} */ onclick) =>
    h("button", { class: "plain", "aria-label": label, title: label, onclick }, icon(picture));
  return h(
    "li",
    { style: seatColour(number), "data-key": `${player.id} ${ghost}` },
    nameOf(player, ghost),
    kindOf(race).isRoom && player.id === (race.stand_in ?? race.host) && tag(t("room.host")),
    player.id === me?.id && !ghost && !player.account && small(t("site.change_name"), "pencil", attempt(askForName)),
    // The house's bots are always ready, and their label needs the room.
    h(
      "span",
      { class: `state ${away ? "away" : status}` },
      !player.level && t(away ? "status.away" : `status.${status}`),
    ),
    isHost && player.id !== me?.id && small(t("room.remove"), "cross", remove),
  );
}

/** @param {Race} race */
function botButton(race) {
  const add = attempt(async () => {
    const levels = ["easy", "medium", "hard"].map((value) => h("button", { value }, t(`bot.${value}`)));
    const level = await showDialog(t("bot.level"), levels, closeButton());
    if (level) await request("POST", `/api/races/${race.id}/bots`, { level }).catch(offerToMakeSpace);
  });
  return h("button", { class: "plain add-bot", "data-key": "bot", onclick: add }, icon("robot"), t("bot.add"));
}

/** @param {number} free @param {() => Promise<void>} join */
const joinButton = (free, join) =>
  free
    ? h("button", { class: "primary large", onclick: attempt(join) }, t("room.join"))
    : h("p", { class: "notice" }, t("error.full"));

/** @param {OwnSeat} own */
function ownControls(own) {
  const leave = async () => {
    const key = own.race.heat ? "heat.miss" : "event.forfeit";
    const isFree = !own.race.tournament || kindOf(own.race).apart;
    const isSure = isFree || (await confirmed(t(key), t(`${key}_means`), t("room.leave")));
    if (isSure) own.say("leave");
  };
  const isReady = own.seat.status === "ready";
  return [
    h(
      "button",
      { class: "primary large", "aria-disabled": String(isReady), onclick: () => own.say("ready") },
      t(lacksOnlyItsDeal(own.race) ? "room.waiting_for_deal" : isReady ? "room.waiting_for_others" : "room.ready"),
    ),
    h("button", { class: "large", onclick: leave }, t("room.leave")),
  ];
}

/** @param {Race} race @param {number} free */
function hostControls(race, free) {
  const canStart = race.seats.length > 0 && race.seats.every((seat) => seat.status === "ready");
  const start = attempt(() => request("POST", `/api/races/${race.id}/start`));
  const close = attempt(async () => {
    if (await confirmed(t("room.close"), t("room.close_means"), t("room.close"))) {
      await request("POST", `/api/races/${race.id}/abort`);
    }
  });
  return h(
    "div",
    { class: "row host" },
    free > 0 && h("button", { disabled: !canStart, onclick: start }, t("room.start_now")),
    race.spectate === "commentated" && race.host === me?.id && roomKeysButton(race.id),
    h("button", { "data-key": "close", onclick: close }, t("room.close")),
  );
}
