import { Socket } from "../net/socket.js";
import { h } from "../site/dom.js";
import { attempt, showDialog, toast } from "../site/notices.js";
import { ensurePlayer } from "../site/player.js";
import { sound } from "../site/sound.js";
import { clockText, durationText, explain, t } from "../site/text.js";
import { goToRace, raceABot } from "./going.js";

/** @import { ToSeeker } from "../net/protocol.js" */

const OFFER_A_BOT_AFTER_MS = 10_000;

/** @param {number} seconds */
const waitText = (seconds) => durationText(seconds < 60 ? seconds : Math.ceil(seconds / 60) * 60);

/** Wait for a rival, in a dialog that is the way out. @param {string} variant */
export async function seekRival(variant) {
  const rated = (await ensurePlayer()).account === true && document.documentElement.dataset.rated === "on";
  const began = Date.now();
  const waited = h("p", { class: "big-clock", role: "timer" }, clockText(0));
  const sought = `${t(`variant.${variant}`)} · ${t(rated ? "account.rated" : "ladder.unrated")}`;
  const status = h("p", { role: "status" }, sought);
  const terms = rated && h("p", { class: "muted" }, t("ladder.rated_terms"));
  const instead = attempt(() => {
    lobby.close();
    return raceABot(variant);
  });
  const offer = h("button", { type: "button", class: "primary", hidden: true, onclick: instead }, t("bot.instead"));
  const ticking = setInterval(() => {
    waited.replaceChildren(clockText(Date.now() - began));
    offer.hidden = Date.now() - began < OFFER_A_BOT_AFTER_MS;
  }, 250);
  const giveUp = (/** @type {string | null} */ code, said = "") => {
    waited.closest("dialog")?.close();
    const waitS = code === "dodged" && Number(said.match(/wait (\d+) s/)?.[1]);
    toast(waitS ? t("ladder.dodged", { wait: waitText(waitS) }) : explain(code ?? "offline"));
  };
  /** @type {Socket<ToSeeker>} */
  const lobby = new Socket("/ws/lobby", {
    opened() {
      status.textContent = sought;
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
        giveUp(message.code, message.message);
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
    h("div", { class: "seeking stack" }, shuffling, waited, status, terms, offer, h("button", {}, t("site.cancel"))),
  );
  clearInterval(ticking);
  lobby.close();
}
