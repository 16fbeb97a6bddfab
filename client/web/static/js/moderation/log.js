/** The moderators' log, a page at a time. */

import { request } from "../net/api.js";
import { dateText, t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { fill, h } from "../site/ui/dom.js";

/** @import { ModerationEntry } from "../net/wire.d.ts" */

/** @param {HTMLElement} element @param {{ log: ModerationEntry[], next?: string | null }} page */
export function showLog(element, { log, next }, playerId = "") {
  const showOlder = attempt(async () => {
    const older = await request("GET", `/api/moderation/log?before=${next}&player=${playerId}`);
    showLog(element, { log: [...log, ...older.log], next: older.next }, playerId);
  });
  fill(
    element,
    log.length ? h("ul", { class: "log" }, log.map(entryView)) : h("p", { class: "muted" }, t("moderation.no_acts")),
    next && h("div", { class: "row" }, h("button", { onclick: showOlder }, t("moderation.older"))),
  );
}

/** @param {ModerationEntry} entry */
function entryView({ at, moderator, act, player, detail, tournament }) {
  const names = { by: moderator?.name ?? t("moderation.operator"), name: player?.name || "…", old: detail || "…" };
  const text = t(`moderation.did_${act}`, { ...names, n: detail });
  return h(
    "li",
    {},
    player ? h("a", { class: "quiet", href: `/player/${player.id}` }, text) : text,
    " ",
    act === "ban" && detail && [h("q", {}, detail), " "],
    tournament && [h("a", { href: `/tournament/${tournament}` }, t("event.back")), " "],
    h("small", { class: "muted" }, dateText(at)),
  );
}
