/** Calling a player to their tournament race, whatever page they are on. */

import { Socket } from "../net/socket.js";
import { goToRace } from "../race/going.js";
import { boot } from "../site/boot.js";
import { byId, h } from "../site/dom.js";
import { me } from "../site/player.js";
import { sound } from "../site/sound.js";
import { t } from "../site/text.js";

/** @import { Race, ToSeeker } from "../net/protocol.js" */

const LINGER_MS = 15_000;

let isListening = false;

export function listenForCalls() {
  if (!me || boot.overlay || isListening) return;
  isListening = true;
  new Socket("/ws/lobby", {
    opened: () => byId("call").replaceChildren(),
    heard(/** @type {ToSeeker} */ message) {
      if (message.t !== "matched" || !message.tournament || message.race === boot.race?.id) return;
      const go = h("button", { onclick: () => goToRace(message.race, "ready") }, t("event.play"));
      const call = h("div", { class: "row" }, t("event.called"), go);
      const title = document.title.replace("● ", "");
      byId("call").append(call);
      document.title = `● ${title}`;
      sound("call");
      if (navigator.userActivation?.hasBeenActive) navigator.vibrate?.(200);
      setTimeout(() => {
        call.remove();
        document.title = title;
      }, message.ready_within_ms ?? LINGER_MS);
    },
  });
}

/** @param {Race} race */
export const backToEvent = ({ tournament }) =>
  tournament && h("a", { class: "button primary large", href: `/tournament/${tournament}` }, t("event.back"));
