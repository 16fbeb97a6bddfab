import "../site/shell.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { askFor } from "../site/asking.js";
import { byId, fill, h } from "../site/dom.js";
import { attempt, confirmed, showRefusal } from "../site/notices.js";
import { dateText, t } from "../site/text.js";

/** @import { Player } from "../net/protocol.js" */

/**
 * @typedef {{ id: string, kind: string, player: Player, race: string | null, reporter: Player | null, note: string,
 *             evidence: Record<string, any>, times: number, opened_at: string }} Case
 * @typedef {{ at: string, moderator: Player | null, act: string, player: Player | null, detail: string }} Entry
 */

/** @param {string} method @param {string} path @param {object} [body] */
async function send(method, path, body) {
  /** @type {{ cases: Case[], log: Entry[] }} */
  const { cases, log } = await request(method, `/api/moderation${path}`, body);
  fill(
    byId("docket"),
    h(
      "div",
      { class: "stack" },
      cases.length ? cases.map(caseView) : h("p", { class: "panel" }, t("moderation.no_cases")),
    ),
    h("h2", {}, t("event.log")),
    h(
      "ul",
      { class: "log" },
      log.map((entry) => entryView(entry, log)),
    ),
  );
}

/** @param {Case} each */
function caseView({ id, kind, player, race, reporter, note, evidence, times, opened_at }) {
  const rule = (/** @type {string} */ act, name = "") => send("POST", `/cases/${id}`, { act, name: name || null });
  const ban = async () =>
    (await confirmed(`${t("moderation.ban")}: ${player.name}`, t("moderation.ban_means"), t("moderation.ban"))) &&
    rule("ban");
  const rename = () =>
    askFor(
      `${t("moderation.rename")}: ${player.name}`,
      t("moderation.new_name"),
      { maxlength: 40 },
      t("site.save"),
      (name) => rule("rename", name),
    );
  /** @type {string[]} */
  const races = evidence.races ?? (race ? [race] : []);
  return h(
    "article",
    { class: "panel stack case", "data-key": id },
    h("h2", {}, linkedName(player)),
    h("p", {}, t(`moderation.case_${kind}`, { ...evidence, n: races.length }), " ", reporter && linkedName(reporter)),
    note && h("p", { class: "notice" }, note),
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
    h(
      "div",
      { class: "row" },
      h("button", { onclick: attempt(() => rule("dismiss")) }, t("moderation.dismiss")),
      h("button", { onclick: rename }, t("moderation.rename")),
      h("button", { class: "danger", onclick: attempt(ban) }, t("moderation.ban")),
    ),
  );
}

/** @param {Entry} entry @param {Entry[]} log */
function entryView(entry, log) {
  const { at, moderator, act, player, detail } = entry;
  const isInForce =
    act === "ban" && log.find((each) => each.player?.id === player?.id && each.act.endsWith("ban")) === entry;
  return h(
    "li",
    {},
    t(`moderation.did_${act}`, {
      by: moderator?.name ?? t("moderation.operator"),
      name: player?.name ?? "…",
      old: detail,
    }),
    " ",
    h("small", { class: "muted" }, dateText(at)),
    isInForce &&
      player &&
      h(
        "button",
        { class: "plain", onclick: attempt(() => send("DELETE", `/bans/${player.id}`)) },
        t("moderation.unban"),
      ),
  );
}

send("GET", "").catch(showRefusal);
