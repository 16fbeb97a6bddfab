/** Sending a challenge. `inbox/challenges.js` shows what becomes of it. */

import { VARIANTS } from "../../engine/variants.js";
import { request } from "../../net/api.js";
import { notificationOffer } from "../device/notifications.js";
import { thisTab } from "../device/storage.js";
import { showChallenge } from "../inbox/calls.js";
import { goToRace } from "../navigation/to_race.js";
import { ensurePlayer, me } from "../player.js";
import { t } from "../text.js";
import { attempt, showDialog } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { faultLine, sendShowingFault } from "../ui/forms.js";

/** @import { Challenge, NewChallenge, Player } from "../../net/wire.d.ts" */

/** @param {Player} rival */
export const mayRaceRated = (rival) => Boolean(me?.account && rival.account && me.bot === rival.bot);

/** @param {NewChallenge} wanted */
export async function sendChallenge(wanted) {
  await ensurePlayer();
  /** @type {Challenge} */
  const challenge = await request("POST", "/api/challenges", wanted);
  if (challenge.race) return goToRace(challenge.race, "ready");
  thisTab.set(`challenged:${challenge.id}`, "yes");
  showChallenge(challenge);
}

/** Ask for the terms, and send the challenge. @param {Player} rival @param {string} [game] */
export function askToChallenge(rival, game = document.documentElement.dataset.variant) {
  const options = Object.keys(VARIANTS).map((name) =>
    h("option", { value: name, selected: name === game }, t(`variant.${name}`)),
  );
  const variant = h("select", {}, options);
  const rated = h("input", {
    type: "checkbox",
    checked: mayRaceRated(rival) && document.documentElement.dataset.rated === "on",
  });
  const fault = faultLine();
  const close = () => variant.closest("dialog")?.close();
  const send = () => sendChallenge({ player: rival.id, variant: variant.value, rated: rated.checked }).then(close);
  showDialog(
    t("challenge.title", { name: rival.name }),
    h("label", {}, t("home.variant"), variant),
    mayRaceRated(rival)
      ? h("label", { class: "tick" }, rated, t("account.race_rated"))
      : h("p", { class: "muted" }, t("challenge.unrated_only")),
    notificationOffer(),
    fault,
    h(
      "div",
      { class: "row end" },
      h("button", { type: "button", onclick: close }, t("site.cancel")),
      h("button", { class: "primary", onclick: attempt(() => sendShowingFault(fault, send)) }, t("challenge.send")),
    ),
  );
}
