/** What the reader can do: as a player, and as the organiser. */

import { goToRace } from "../race/going.js";
import { h } from "../site/dom.js";
import { attempt, confirmed } from "../site/notices.js";
import { ensurePlayer, me } from "../site/player.js";
import { dateText, t } from "../site/text.js";
import { listenForCalls } from "./call.js";

/** @import { Entrant, Scene } from "./shapes.js" */

/** @param {string} key @param {() => Promise<unknown>} act */
const button = (key, act, kind = "") => h("button", { class: kind, "data-key": key, onclick: attempt(act) }, t(key));

/** @param {string} key @param {() => Promise<unknown>} act */
const carefulButton = (key, act) =>
  button(key, async () => (await confirmed(t(key), t(`${key}_means`), t(key))) && act());

/** An arena plays its last matches out after its time is up. @param {Scene["event"]} event */
const isPairing = ({ format, started_at, duration_s }) =>
  format === "arena" && Date.now() < Date.parse(started_at ?? "") + (duration_s ?? 0) * 1000;

/** "Your next match", or whatever else is next for the reader. @param {Scene} scene */
export function nextForMe(scene) {
  const { event, send } = scene;
  const entrant = event.entrants.find(({ player }) => player === me?.id);
  const isIn = entrant && !entrant.withdrawn;
  const takesEntries = event.status === "open" || isPairing(event);
  if (event.status === "over" || !(isIn || takesEntries)) return null;
  const enter = async () => {
    await ensurePlayer();
    listenForCalls();
    await send("entrants");
  };
  const isFull = !entrant && event.entrant_count >= event.max_entrants;
  const [text, ...controls] = isIn
    ? (event.status === "open" ? beforeTheStart : whileRunning)(scene, entrant)
    : [t(isFull ? "error.full" : "event.invitation"), !isFull && button("event.enter", enter, "gold large")];
  return h("section", { class: "next felt" }, h("div", { class: "row" }, h("p", { role: "status" }, text), controls));
}

/** @param {Scene} scene @param {Entrant} entrant */
function beforeTheStart({ event, send }, entrant) {
  const withdraw = button("event.withdraw", () => send("withdraw"));
  if (!event.check_in_from || entrant.checked_in) return [t("event.entered"), withdraw];
  const text = event.starts_at
    ? t("event.check_in_from", { when: dateText(event.check_in_from) })
    : t("event.check_in_now");
  return [text, button("event.check_in", () => send("check-in"), "gold large"), withdraw];
}

/** @param {Scene} scene @param {Entrant} entrant */
function whileRunning({ event, send }, entrant) {
  if (event.standings.some(({ player, is_out }) => player === entrant.player && is_out)) return [t("event.out")];
  const mine = event.matches.filter((match) => match.status !== "over" && match.players.includes(entrant.player));
  const match = mine.find((each) => each.live_race) ?? mine[0];
  const rival = event.players[match?.players.find((player) => player !== entrant.player) ?? ""];
  const race = match?.live_race;
  const waiting = entrant.paused
    ? "event.you_rest"
    : isPairing(event) && !event.paused
      ? "event.pairing_you"
      : "event.awaiting_rival";
  const next = rival ? t("event.next_match", { name: rival.name }) : t(waiting);
  return [
    event.paused && !race ? t("event.log_paused") : next,
    race && button("event.play", async () => goToRace(race, "ready"), "gold large"),
    isPairing(event) &&
      button(entrant.paused ? "event.come_back" : "event.rest", () => send("sit-out", { paused: !entrant.paused })),
    carefulButton("event.withdraw", () => send("withdraw")),
  ];
}

/** @param {Scene} scene */
export function organiserControls({ event, isOrganiser, send }) {
  if (!isOrganiser || event.status === "over") return null;
  async function start() {
    const absent = event.check_in ? event.entrants.filter(({ checked_in }) => !checked_in).length : 0;
    const warning = t("event.log_not_checked_in", { n: absent });
    if (!absent || (await confirmed(t("event.start"), warning, t("event.start")))) await send("start");
  }
  return [
    event.status === "open"
      ? button("event.start", start, "primary")
      : button(event.paused ? "event.resume" : "event.pause", () => send("pause", { paused: !event.paused })),
    carefulButton("event.cancel", () => send("cancel")),
  ];
}
