/** A case as a moderator sees it, and the questions that they are asked before an act. */

import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { dateText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { askFor } from "../site/ui/forms.js";
import { findingsView, resultText } from "./findings.js";

/** @import { Case, Player } from "../net/wire.d.ts" */
/** @typedef {(act: string, name?: string, reason?: string) => Promise<unknown>} Act */

/** @param {Player} player @param {Act} act */
export function banButton(player, act) {
  const [title, yes] = [`${t("moderation.ban")}: ${player.name}`, t("moderation.ban")];
  const ban = (/** @type {string} */ reason) => act("ban", undefined, reason);
  const onclick = () =>
    askFor(title, t("moderation.ban_reason"), { maxlength: 500 }, yes, ban, t("moderation.ban_means"), "danger");
  return h("button", { class: "danger", "data-key": "ban", onclick }, yes);
}

/** @param {Player} player @param {Act} act */
export function renameButton(player, act) {
  const title = `${t("moderation.rename")}: ${player.name}`;
  const rename = (/** @type {string} */ name) => act("rename", name);
  const onclick = () =>
    askFor(title, t("moderation.new_name"), { maxlength: 40 }, t("site.save"), rename, t("moderation.rename_means"));
  return h("button", { onclick }, t("moderation.rename"));
}

/** @param {Case} each @param {() => Promise<unknown>} reload Also called if another moderator has ruled first. */
export function caseView(each, reload, isClosed = false) {
  const { id, kind, player, race, reporter, note, evidence, times, opened_at, holds_result } = each;
  /** @type {Act} */
  const rule = (act, name, reason) =>
    request("POST", `/api/moderation/cases/${id}`, { act, name, reason }).finally(reload);
  const figures = /** @type {Record<string, any>} */ (evidence);
  /** @type {string[]} */
  const races = figures.races ?? (race ? [race] : []);
  return h(
    "article",
    { class: "panel stack case", "data-key": id },
    h("h2", {}, isClosed ? t("moderation.banned_over") : linkedName(player)),
    each.name && h("p", {}, t("moderation.was_named", { name: each.name })),
    each.is_deleted && h("p", { class: "muted" }, t("moderation.is_deleted")),
    figures.result && h("p", {}, h("strong", {}, resultText(figures.result))),
    (reporter || !figures.findings) &&
      h("p", {}, t(`moderation.case_${kind}`, { ...figures, n: races.length }), " ", reporter && linkedName(reporter)),
    note && h("p", { class: "notice" }, note),
    figures.findings && findingsView(figures.findings),
    holds_result && h("p", { class: "notice" }, t("moderation.holds_result")),
    h("p", { class: "muted" }, dateText(opened_at), times > 1 && ` · ${t("moderation.times", { n: times })}`),
    h(
      "div",
      { class: "row" },
      races.map((each, index) =>
        h(
          "a",
          { href: `/replay/${each}?player=${player.id}`, target: "_blank" },
          races.length > 1 ? t("moderation.replay", { n: index + 1 }) : t("watch.see_replay"),
        ),
      ),
    ),
    !isClosed &&
      h(
        "div",
        { class: "row" },
        h("button", { onclick: attempt(() => rule("dismiss")) }, t("moderation.dismiss")),
        !each.is_deleted && renameButton(player, rule),
        banButton(player, rule),
      ),
  );
}
