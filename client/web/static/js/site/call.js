/**
 * Calling a player to their tournament race or to a challenge, whatever page they are on.
 * Optional: Navigator.userActivation, UserActivation, Navigator.vibrate.
 */

import { request } from "../net/api.js";
import { isFinal } from "../net/protocol.js";
import { Socket } from "../net/socket.js";
import { showAnnouncement } from "./announcements.js";
import { billingView } from "./billing.js";
import { boot } from "./boot.js";
import { takeBriefing } from "./briefings.js";
import { byId, fill, h } from "./dom.js";
import { goToRace } from "./going.js";
import { whenReplaced } from "./in_place.js";
import { load } from "./loading.js";
import { doubtNotice, followNotice, showBan, showMemo, showNotice } from "./noticeboard.js";
import { notify } from "./notifications.js";
import { me } from "./player.js";
import { sound } from "./sound.js";
import { thisBrowser } from "./storage.js";
import { t } from "./text.js";
import { timeLeft } from "./time.js";

/** @import { Challenge, Race, ToSeeker } from "../net/wire.d.ts" */

const CHECK_MS = 5000;
const PLAYER = "player";

/** @type {{ player: string, socket: Socket<ToSeeker> } | null} */
let listening = null;
/** The races that the player is called to, with what is known of each. @type {Map<string, Race | null>} */
const calls = new Map();

/** Another tab may make this browser a player, or a different one, so the tabs tell each other who it is. */
export function listenForCalls() {
  if (boot.overlay) return;
  thisBrowser.set(PLAYER, me?.id ?? null);
  listenAs(me?.id ?? null);
  followNotice(() => listening !== null);
}

function followOtherTabs() {
  if (!boot.overlay) listenAs(thisBrowser.get(PLAYER));
}

addEventListener("playerchange", listenForCalls);
addEventListener("storage", ({ key }) => key === PLAYER && followOtherTabs());
document.addEventListener("visibilitychange", followOtherTabs);
whenReplaced(() => calls.delete(boot.race.id) && draw());

/** @param {string | null} player */
function listenAs(player) {
  if (!player || player === listening?.player) return;
  listening?.socket.close();
  /** @type {Socket<ToSeeker>} */
  const socket = new Socket("/ws/lobby", {
    opened: () => socket.send({ t: "listen" }),
    lost: doubtNotice,
    closed(code) {
      listening = null;
      if (code === "banned") showBan();
    },
    heard(message) {
      if (message.t === "challenge_news") showChallenge(message.challenge);
      if (message.t === "notice") showNotice(message);
      if (message.t === "memo") showMemo(message.memo);
      if (message.t === "announced") showAnnouncement(message);
      if (message.t === "duels_ended") load(import.meta.resolve("./duels.js")).then((duels) => duels.showDuelNews());
      if (message.t === "briefing") takeBriefing(message);
      if (message.t === "briefing" && message.race && calls.delete(message.race)) draw();
      if (message.t === "matched" && message.tournament && message.race !== boot.race?.id) call(message.race);
    },
  });
  listening = { player, socket };
}

/** @param {Challenge} challenge */
export async function showChallenge(challenge) {
  /** @type {typeof import("./challenge_bar.js")} */
  const bar = await load(import.meta.resolve("./challenge_bar.js"));
  if (listening) bar.takeChallenge(challenge, listening.player, call);
}

/** @param {string} raceId @param {Race | null} race */
function call(raceId, race = null) {
  if (calls.has(raceId)) return;
  calls.set(raceId, race);
  // A dialog would cover the call. One with something typed in it is left to its reader.
  for (const dialog of document.querySelectorAll("dialog")) {
    if (!dialog.querySelector("textarea, input:not([type=radio], [type=checkbox])")) dialog.close();
  }
  draw();
  check(raceId).then(() => {
    if (calls.has(raceId)) notify(calledText(race), calls.get(raceId)?.tournament_name ?? "", `/race/${raceId}`);
  });
  sound("call");
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
}

/**
 * A call never goes by a clock, since a fault may put its deadline off. It goes when its race ends, of which a briefing
 * tells, so only a race that is yet to start is looked at again. The call to a challenge's race goes at its start.
 * @param {string} raceId
 */
async function check(raceId) {
  /** @type {Race | null} */
  const race = await request("GET", `/api/races/${raceId}`).catch(() => null);
  if (!calls.has(raceId)) return;
  if (race && (race.tournament ? isFinal(race) : race.status !== "waiting")) calls.delete(raceId);
  else if (race) calls.set(raceId, race);
  if (!race || race.status === "waiting") setTimeout(check, CHECK_MS, raceId);
  draw();
}

/** @param {Race | null} race */
const calledText = (race) => t(race?.origin === "challenge" ? "challenge.called" : "event.called");

function draw() {
  const rows = [...calls].map(([raceId, race]) =>
    h(
      "div",
      { "data-key": raceId },
      h("p", { class: "event-name" }, race?.tournament_name ?? calledText(race)),
      h("span", {}, race?.ready_by && [t("event.ready_within"), " ", timeLeft(race.ready_by)]),
      h("p", { class: "billed" }, race?.tournament && billingView(race, listening?.player)),
      h("button", { onclick: () => goToRace(raceId, "ready") }, t(race?.started_at ? "event.return" : "event.play")),
    ),
  );
  fill(byId("call"), rows);
  document.body.classList.toggle("called", calls.size > 0);
  document.title = (calls.size ? "● " : "") + document.title.replace(/^● /, "");
}

/** @param {Race} race */
export const backToEvent = ({ tournament }) =>
  tournament && h("a", { class: "button primary large", href: `/tournament/${tournament}` }, t("event.back"));
