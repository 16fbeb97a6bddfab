import { VARIANTS } from "../../engine/variants.js";
import { request } from "../../net/api.js";
import { listen, send } from "../../site/connection.js";
import { keepAwake } from "../../site/device/awake.js";
import { notificationOffer, notify } from "../../site/device/notifications.js";
import { sound } from "../../site/device/sound.js";
import { load } from "../../site/loading.js";
import { goToRace } from "../../site/navigation/to_race.js";
import { ensurePlayer } from "../../site/player.js";
import { clockText, durationText, explain, t } from "../../site/text.js";
import { attempt, showDialog, showRefusal, toast } from "../../site/ui/dialogs.js";
import { fill, h } from "../../site/ui/dom.js";

const OFFER_OTHER_WAYS_AFTER_MS = 3000;

/** @param {number} seconds */
const waitText = (seconds) => durationText(seconds < 60 ? seconds : Math.ceil(seconds / 60) * 60);

/** @returns {Promise<typeof import("./other_ways.js")>} */
const loadOtherWays = () => load(import.meta.resolve("./other_ways.js"));

/** Wait for a rival, in a dialog that is the way out. @param {string} variant */
export async function seekRival(variant) {
  const rated = (await ensurePlayer()).account === true && document.documentElement.dataset.rated === "on";
  const began = performance.now();
  const waited = h("p", { class: "big-clock", role: "timer" }, clockText(0));
  const sought = `${t(`variant.${variant}`)} · ${t(rated ? "account.rated" : "ladder.unrated")}`;
  const status = h("p", { role: "status" }, sought);
  const terms =
    rated && h("p", { class: "muted" }, t("ladder.rated_terms", { seconds: VARIANTS[variant].firstMoveWithinS }));
  const instead = (/** @type {() => Promise<void>} */ go) =>
    attempt(() => {
      stopSeeking();
      return go().catch((error) => {
        // The seek has ended, so the dialog mustn't seem to go on with it.
        waited.closest("dialog")?.close();
        throw error;
      });
    });
  const otherWays = h("div", { class: "stack" });
  const offering = setTimeout(async () => {
    fill(otherWays, await (await loadOtherWays()).otherWaysView(variant, rated, instead));
  }, OFFER_OTHER_WAYS_AFTER_MS);
  const ticking = setInterval(() => waited.replaceChildren(clockText(performance.now() - began)), 250);
  const giveUp = (/** @type {string | null} */ code, waitS = 0) => {
    waited.closest("dialog")?.close();
    toast(code === "dodged" && waitS ? t("ladder.dodged", { wait: waitText(waitS) }) : explain(code ?? "offline"));
  };
  let isQueued = false;
  /** A seek that isn't queued may be answered with a race that the player had before. @param {string} id @param {boolean} mayBeNew */
  const takeRace = async (id, mayBeNew) => {
    const race = isQueued && mayBeNew ? null : await request("GET", `/api/races/${id}`).catch(() => null);
    if (race ? mayBeNew && race.variant === variant : mayBeNew) {
      sound("call");
      await notify(t("site.rival_found"), sought, `/race/${id}`);
      return goToRace(id, "ready");
    }
    if (!race) return giveUp("already_racing");
    waited.closest("dialog")?.close();
    const { offerWayPast } = await loadOtherWays();
    offerWayPast(race, variant)
      .then((hasLeft) => (hasLeft ? seekRival(variant) : undefined))
      .catch(showRefusal);
  };
  const stopListening = listen({
    opened() {
      status.textContent = sought;
      send({ t: "seek", variant, rated, mixed: !rated || document.documentElement.dataset.mixed === "on" });
    },
    lost: () => status.replaceChildren(t("site.reconnecting")),
    closed: giveUp,
    heard(message) {
      if (message.t === "seeking") isQueued = true;
      if (message.t !== "matched" && message.t !== "error") return;
      if (message.race) {
        stopSeeking();
        takeRace(message.race, message.t === "matched" && !message.tournament);
      } else if (message.t === "error" && message.code !== "unavailable") {
        giveUp(message.code, message.retry_after_s);
      }
    },
  });
  let isSeeking = true;
  function stopSeeking() {
    if (isSeeking) send({ t: "cancel" });
    isSeeking = false;
    stopListening();
  }
  const shuffling = h(
    "div",
    { class: "shuffling" },
    [1, 2, 3].map(() => h("div", { class: "card" })),
  );
  keepAwake("queue", true);
  await showDialog(
    t("home.seeking"),
    h(
      "div",
      { class: "seeking stack" },
      shuffling,
      waited,
      status,
      terms,
      otherWays,
      notificationOffer(),
      h("button", {}, t("site.cancel")),
    ),
  );
  keepAwake("queue", false);
  clearInterval(ticking);
  clearTimeout(offering);
  stopSeeking();
}
