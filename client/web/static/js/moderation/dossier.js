/** What a moderator can see and do on a player's profile. */

import { request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { t } from "../site/text.js";
import { attempt, confirmed, showRefusal } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { banButton, caseView, renameButton } from "./cases.js";
import { showLog } from "./log.js";

/** @import { Dossier } from "../net/wire.d.ts" */

/** Adds it to the page, above the profile's races. @param {string} playerId */
export function addDossier(playerId) {
  const path = `/api/moderation/players/${playerId}`;
  const [acts, log] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
  const reload = () => request("GET", path).then(show);
  /** @type {import("./cases.js").Act} */
  const act = (act, name, reason) => request("POST", path, { act, name, reason }).then(show);

  /** @param {Dossier} dossier */
  function show(dossier) {
    const { player, is_banned, refundable_races: races, refundable_points: points } = dossier;
    const [losses, giveBack] = [t("moderation.losses", { n: races, points }), t("moderation.refund")];
    const refund = async () =>
      (await confirmed(giveBack, `${losses} ${t("moderation.refund_means")}`, giveBack)) && act("refund");
    fill(byId("who"), nameOf(player));
    fill(
      acts,
      is_banned && h("p", { class: "notice" }, t("moderation.is_banned"), " ", races > 0 && losses),
      h(
        "div",
        { class: "row" },
        !dossier.is_deleted && renameButton(player, act),
        is_banned
          ? h("button", { onclick: attempt(() => act("unban")) }, t("moderation.unban"))
          : !dossier.is_moderator && banButton(player, act),
        is_banned && races > 0 && h("button", { class: "primary", onclick: attempt(refund) }, giveBack),
      ),
      dossier.ban_case && caseView(dossier.ban_case, reload, true),
      dossier.cases.map((each) => caseView(each, reload)),
    );
    showLog(log, dossier, playerId);
  }

  const title = t("moderation.title");
  byId("statistics").after(h("section", { class: "tile stack", "aria-label": title }, h("h2", {}, title), acts, log));
  reload().catch(showRefusal);
}
