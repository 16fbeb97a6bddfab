import { Socket } from "../net/socket.js";
import { h } from "../site/dom.js";
import { showDialog, toast } from "../site/notices.js";
import { ensurePlayer } from "../site/player.js";
import { sound } from "../site/sound.js";
import { clockText, explain, t } from "../site/text.js";
import { goToRace } from "./going.js";

/** @import { ToSeeker } from "../net/protocol.js" */

/** Wait for a rival, in a dialog that is the way out. @param {string} variant */
export async function seekRival(variant) {
  await ensurePlayer();
  const began = Date.now();
  const waited = h("p", { class: "big-clock", role: "timer" }, clockText(0));
  const status = h("p", { role: "status" }, t(`variant.${variant}`));
  const ticking = setInterval(() => waited.replaceChildren(clockText(Date.now() - began)), 250);
  const giveUp = (/** @type {string | null} */ code) => {
    waited.closest("dialog")?.close();
    toast(explain(code ?? "offline"));
  };
  /** @type {Socket<ToSeeker>} */
  const lobby = new Socket("/ws/lobby", {
    opened() {
      status.textContent = t(`variant.${variant}`);
      lobby.send({ t: "seek", variant });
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
    h("div", { class: "seeking stack" }, shuffling, waited, status, h("button", {}, t("site.cancel"))),
  );
  clearInterval(ticking);
  lobby.close();
}
