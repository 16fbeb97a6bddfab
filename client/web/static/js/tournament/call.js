/** Calling a player to their tournament race, whatever page they are on. */

import { request } from "../net/api.js";
import { Socket } from "../net/socket.js";
import { goToRace } from "../race/going.js";
import { boot } from "../site/boot.js";
import { byId, h, icon } from "../site/dom.js";
import { me } from "../site/player.js";
import { sound } from "../site/sound.js";
import { clockText, t } from "../site/text.js";

/** @import { Race, ToSeeker } from "../net/protocol.js" */

const LINGER_MS = 15_000;
const CHECK_MS = 3000;

let isListening = false;

export function listenForCalls() {
  if (!me || boot.overlay || isListening) return;
  isListening = true;
  new Socket("/ws/lobby", {
    opened() {
      byId("call").replaceChildren();
      markTitle();
    },
    heard(/** @type {ToSeeker} */ message) {
      if (message.t !== "matched" || !message.tournament || message.race === boot.race?.id) return;
      show(message.race, message.ready_within_ms);
    },
  });
}

function markTitle() {
  document.title = (byId("call").hasChildNodes() ? "● " : "") + document.title.replace(/^● /, "");
}

/** @param {string} raceId @param {number | null | undefined} withinMs */
function show(raceId, withinMs) {
  const deadline = Date.now() + (withinMs ?? LINGER_MS);
  const clock = h("span", { role: "timer", "aria-live": "off", hidden: !withinMs });
  const end = () => {
    call.remove();
    markTitle();
  };
  const call = h(
    "div",
    { class: "row" },
    h("span", {}, t("event.called"), " ", clock),
    h("button", { onclick: () => goToRace(raceId, "ready") }, t("event.play")),
    h("button", { class: "plain", "aria-label": t("site.close"), onclick: end }, icon("cross")),
  );
  function tick() {
    clock.textContent = clockText(deadline - Date.now());
    if (Date.now() >= deadline) end();
    else if (call.isConnected) setTimeout(tick, 1000);
  }
  // The lobby doesn't say when a race is called off, as it is by a correction or a rival's withdrawal.
  async function check() {
    if (!call.isConnected) return;
    const race = await request("GET", `/api/races/${raceId}`).catch(() => null);
    if (race?.status === "over" || race?.status === "aborted") end();
    else setTimeout(check, CHECK_MS);
  }
  byId("call").append(call);
  markTitle();
  tick();
  setTimeout(check, CHECK_MS);
  sound("call");
  if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
}

/** @param {Race} race */
export const backToEvent = ({ tournament }) =>
  tournament && h("a", { class: "button primary large", href: `/tournament/${tournament}` }, t("event.back"));
