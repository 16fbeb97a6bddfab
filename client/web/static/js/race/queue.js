import { Socket } from "../net/socket.js";
import { h } from "../site/dom.js";
import { attempt, showDialog, toast } from "../site/notices.js";
import { ensurePlayer } from "../site/player.js";
import { sound } from "../site/sound.js";
import { clockText, explain, t } from "../site/text.js";
import { goToRace, raceABot } from "./going.js";

/** @import { ToSeeker } from "../net/protocol.js" */

const OFFER_A_BOT_AFTER_MS = 10_000;

/** Wait for a rival, in a dialog that is the way out. @param {string} variant */
export async function seekRival(variant) {
  const rated = (await ensurePlayer()).account === true && document.documentElement.dataset.rated === "on";
  const began = Date.now();
  const waited = h("p", { class: "big-clock", role: "timer" }, clockText(0));
  const status = h("p", { role: "status" }, t(`variant.${variant}`));
  const instead = attempt(() => {
    lobby.close();
    return raceABot(variant);
  });
  const offer = h("button", { type: "button", class: "primary", hidden: true, onclick: instead }, t("bot.instead"));
  const ticking = setInterval(() => {
    waited.replaceChildren(clockText(Date.now() - began));
    offer.hidden = Date.now() - began < OFFER_A_BOT_AFTER_MS;
  }, 250);
  const giveUp = (/** @type {string | null} */ code) => {
    waited.closest("dialog")?.close();
    toast(explain(code ?? "offline"));
  };
  /** @type {Socket<ToSeeker>} */
  const lobby = new Socket("/ws/lobby", {
    opened() {
      status.textContent = t(`variant.${variant}`);
      lobby.send({ t: "seek", variant, rated });
    },
    lost: () => status.replaceChildren(t("site.reconnecting")),
    closed: giveUp,
    heard(message) {
      if (message.t === "seeking") return;
      if (message.race) {
        sound("call");
        goToRace(message.race, "ready");
      } else if (message.t === "error" && message.code !== "unavailable") {
        giveUp(message.code);
      }
    },
  });
  const shuffling = h(
    "div",
    { class: "shuffling" },
    [1, 2, 3].map(() => h("div", { class: "card" })),
  );
  await showDialog(
    t("home.seeking"),
    h("div", { class: "seeking stack" }, shuffling, waited, status, offer, h("button", {}, t("site.cancel"))),
  );
  clearInterval(ticking);
  lobby.close();
}
