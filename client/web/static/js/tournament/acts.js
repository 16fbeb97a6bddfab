/** What the reader can do: as a player, and as the organiser. */

import { request } from "../net/api.js";
import { keepAwake } from "../site/device/awake.js";
import { notificationOffer } from "../site/device/notifications.js";
import { pushOffer } from "../site/device/push.js";
import { goToRace } from "../site/navigation/to_race.js";
import { ensurePlayer, me } from "../site/player.js";
import { dateText, explain, t } from "../site/text.js";
import { msUntil, serverNow, timeLeft } from "../site/time.js";
import { attempt, confirmed } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { enterEvent, invitation } from "./entering.js";
import { ownOpenMatch } from "./league.js";

/** @import { Entrant, InvitationList } from "../net/wire.d.ts" */
/** @import { Child } from "../site/ui/dom.js" */
/** @import { Scene } from "./scene.js" */

const HOUR_MS = 3_600_000;
const MOST_NAMED = 10;
let checkInTimer = 0;

/** @param {string} key @param {() => Promise<unknown>} act */
const button = (key, act, kind = "") => h("button", { class: kind, "data-key": key, onclick: attempt(act) }, t(key));

/** @param {string} key @param {() => Promise<unknown>} act */
const confirmingButton = (key, act, more = "") =>
  button(key, async () => (await confirmed(t(key), `${t(`${key}_means`)} ${more}`.trim(), t(key))) && act());

/** An event with a duration is still running after its time is up, until its last matches end. @param {Scene["event"]} event */
const hasTimeLeft = ({ started_at, duration_s }) =>
  !duration_s || serverNow() < Date.parse(started_at ?? "") + duration_s * 1000;

/** The time that an event with a duration has left. @param {Scene["event"]} event */
export function runningClock(event) {
  const { status, started_at, duration_s } = event;
  if (status !== "running" || !started_at || !duration_s) return null;
  const end = new Date(Date.parse(started_at) + duration_s * 1000).toISOString();
  return h(
    "p",
    { class: "time-left" },
    hasTimeLeft(event) ? [t("event.time_left"), " ", timeLeft(end)] : t("event.time_up"),
  );
}

/** "Your next match", or whatever else is next for the reader. @param {Scene} scene */
export function nextForMe(scene) {
  const { event } = scene;
  const entrant = event.entrants.find(({ player }) => player === me?.id);
  const isIn = entrant && !entrant.withdrawn;
  const isOut = event.standings.some(({ player, is_out }) => player === me?.id && is_out);
  const awaitsACall = Boolean(isIn) && !isOut && event.status !== "over";
  keepAwake("event", awaitsACall && !event.window_s);
  if (me && event.removed.includes(me.id)) return h("p", { class: "notice" }, t("error.removed_from_event"));
  const takesEntries =
    (event.status === "open" && !event.previous) || (event.traits.allows_late_entry && hasTimeLeft(event));
  const enter = async (asMember = !scene.isOrganiser) => {
    const isNewcomer = !me;
    await ensurePlayer();
    await enterEvent(scene, isNewcomer, asMember);
  };
  if (event.status === "over" || !(isIn || takesEntries)) {
    const elsewhere = !entrant && elsewhereView(event, enter);
    return elsewhere ? [bar(elsewhere), nextEventNotice()] : (nextEventView() ?? (!entrant && lateView(scene)));
  }
  const isFull = !entrant && event.entrant_count >= (event.max_entrants ?? Infinity);
  const content = isIn
    ? (event.status === "open" ? beforeTheStart : whileRunning)(scene, entrant)
    : isFull && !invitation.invitee?.is_entered_elsewhere
      ? [t("error.full")]
      : invitationView(scene, enter);
  // A league's players close the page.
  const offer = awaitsACall && (event.window_s ? pushOffer(scene.redraw) : notificationOffer());
  return [bar([...content, offer]), event.window_s ? nextEventNotice() : null];
}

/** @param {Child[]} content A text, and then its controls. */
const bar = ([text, ...controls]) =>
  h("section", { class: "next felt" }, h("div", { class: "row" }, h("p", { role: "status" }, text), ...controls));

/** For a member whose entry is another player's. @param {Scene["event"]} event @param {(asMember: boolean) => Promise<void>} enter */
function elsewhereView({ id, status, previous }, enter) {
  const { name, is_entered_elsewhere, needs_login } = invitation.invitee ?? {};
  if (!name || !is_entered_elsewhere) return null;
  const logIn = h("a", { class: "button gold large", href: `/account?event=${id}#log-in` }, t("account.log_in"));
  if (needs_login) return [t("club.playing_with_account", { name }), !me?.account && logIn];
  const key = status === "open" && !previous ? "club.entered_elsewhere" : "club.began_elsewhere";
  return [t(key, { name }), button("club.play_here", () => enter(true), "gold large")];
}

/** @param {Scene} scene @param {(asMember?: boolean) => Promise<void>} enter */
function invitationView({ event, isOrganiser }, enter) {
  const { code, invitee, fault } = invitation;
  const name = invitee?.name;
  const offer = (key = "event.enter") => button(key, () => enter(), "gold large");
  if (isOrganiser && !name) return [t("event.invitation_to_organiser"), offer()];
  if (name && isOrganiser && code)
    return [t("club.link_of", { name }), offer(), button("club.link_is_mine", () => enter(true))];
  const elsewhere = elsewhereView(event, enter);
  if (elsewhere) return elsewhere;
  if (name) return [t(event.window_s ? "league.invited_as" : "club.invited_as", { name }), offer()];
  if (!event.needs_code) return [t("event.invitation"), offer()];
  return [fault ? explain(fault) : t(invitee ? "club.invited" : "club.terms_code"), offer()];
}

/** A personal link to an event that has begun leads on to the series' next one. */
function nextEventLink(kind = "") {
  const { code, invitee } = invitation;
  if (!invitee?.name || !invitee.next) return null;
  const href = `/tournament/${invitee.next}${code ? `#code=${encodeURIComponent(code)}` : ""}`;
  return h("a", { class: kind, href }, t("club.to_next"));
}

function nextEventView() {
  const link = nextEventLink("button gold large");
  return link && bar([t("club.next_is_open", { name: invitation.invitee?.name ?? "" }), link]);
}

/** For a member who has something to do in this event first. */
function nextEventNotice() {
  const link = nextEventLink();
  return link && h("p", { class: "notice" }, t("club.enter_next"), " ", link);
}

/** Why a personal link lets nobody into an event that has begun. @param {Scene} scene */
function lateView({ event, isOrganiser }) {
  if (!invitation.invitee?.name || event.status !== "running" || event.previous || isOrganiser) return null;
  return h("p", { class: "notice", role: "status" }, explain("entries_closed"));
}

/** Where there are no personal links, a guest's browser is all that they have. @param {Scene["event"]} event */
function enteredText({ window_s, needs_code, previous }) {
  if (!window_s) return t("event.entered");
  return me?.account || needs_code || previous ? t("league.entered") : `${t("league.entered")} ${t("league.guest")}`;
}

/** @param {Scene} scene @param {Entrant} entrant */
function beforeTheStart({ event, send, redraw }, entrant) {
  // Nobody can enter a play-off again.
  const withdraw = (event.previous ? confirmingButton : button)("event.withdraw", () => send("withdraw"));
  if (!event.check_in_from || entrant.checked_in) return [enteredText(event), withdraw];
  const wait = event.starts_at ? msUntil(event.check_in_from) : 0;
  clearTimeout(checkInTimer);
  if (wait > 0) {
    checkInTimer = setTimeout(redraw, Math.min(wait, HOUR_MS));
    return [t("club.check_in_later", { when: dateText(event.check_in_from) }), withdraw];
  }
  return [t("event.check_in_now"), button("event.check_in", () => send("check-in"), "gold large"), withdraw];
}

/** Whether the player's latest round gave them its point with no match. @param {Scene["event"]} event @param {string} player */
const hasBye = ({ traits, matches }, player) =>
  traits.takes_rounds && matches.findLast(({ players }) => players.includes(player))?.outcome === "bye";

/** @param {Scene} scene @param {Entrant} entrant */
function whileRunning({ event, send, redraw }, entrant) {
  const standing = event.standings.find(({ player }) => player === entrant.player);
  const last = event.matches.findLast(({ players }) => players.includes(entrant.player));
  const hasFinalPlace = event.traits.is_bracket && last?.status === "over" && !last.winner_to && !entrant.withdrawn;
  if (hasFinalPlace && standing && !standing.is_absent) {
    return [t(standing.place === 1 ? "event.then_champion" : "event.then_place", { n: standing.place })];
  }
  if (standing?.is_out) return [t("event.out")];
  const withdraw = confirmingButton("event.withdraw", () => send("withdraw"));
  const open = ownOpenMatch(event, entrant.player, redraw);
  if (open) return [...open, withdraw];
  const mine = event.matches.filter((match) => match.status !== "over" && match.players.includes(entrant.player));
  const match = mine.find((each) => each.live_race) ?? mine[0];
  const rival = event.players[match?.players.find((player) => player !== entrant.player) ?? ""];
  const race = match?.live_race;
  const waiting = entrant.paused
    ? "event.you_rest"
    : !event.traits.has_rounds && hasTimeLeft(event) && !event.paused
      ? "event.pairing_you"
      : hasBye(event, entrant.player)
        ? "event.your_bye"
        : "event.awaiting_rival";
  const restsUntil = !entrant.paused && entrant.rests_until && msUntil(entrant.rests_until) > 0 && entrant.rests_until;
  const next = rival
    ? t(
        event.window_s
          ? "league.next_match"
          : event.booked.includes(entrant.player)
            ? "event.next_when_free"
            : "event.next_match",
        { name: rival.name },
      )
    : restsUntil
      ? [t("event.back_in"), " ", timeLeft(restsUntil)]
      : t(event.traits.has_heats ? (race ? "heat.called" : "heat.awaiting_round") : waiting);
  return [
    event.paused && !race ? t("event.log_paused") : next,
    race && button("event.play", async () => goToRace(race, "ready"), "gold large"),
    event.traits.allows_sitting_out &&
      hasTimeLeft(event) &&
      button(entrant.paused ? "event.come_back" : "event.rest", () => send("sit-out", { paused: !entrant.paused })),
    withdraw,
  ];
}

/** A league's members take days to open their links, and a start shuts them out for weeks. @param {Scene["event"]} event */
async function leftOutText({ id, window_s, needs_code, previous }) {
  if (!window_s || !needs_code || previous) return null;
  /** @type {InvitationList} */
  const { invitations } = await request("GET", `/api/tournaments/${id}/roster`);
  const names = invitations.filter(({ has_entered }) => !has_entered).map(({ name }) => name);
  const list =
    names.slice(0, MOST_NAMED).join(", ") + (names.length > MOST_NAMED ? ` (+${names.length - MOST_NAMED})` : "");
  return names.length > 0 && t("league.left_out", { list });
}

/** @param {Scene} scene */
export function organiserControls({ event, isOrganiser, send }) {
  if (!isOrganiser || event.status === "over") return null;
  async function start() {
    const absent = event.check_in ? event.entrants.filter(({ checked_in }) => !checked_in).length : 0;
    const warning = [
      event.starts_at && msUntil(event.starts_at) > 0 && t("event.start_early", { when: dateText(event.starts_at) }),
      absent > 0 && t("event.log_not_checked_in", { n: absent }),
      await leftOutText(event),
    ]
      .filter(Boolean)
      .join(" ");
    if (!warning || (await confirmed(t("event.start"), warning, t("event.start")))) await send("start");
  }
  return [
    event.status === "open"
      ? button("event.start", start, "primary")
      : button(event.paused ? "event.resume" : "event.pause", () => send("pause", { paused: !event.paused })),
    confirmingButton(
      "event.cancel",
      () => send("cancel"),
      event.repeat && event.status === "open" ? t("club.ends_repeats") : "",
    ),
  ];
}
