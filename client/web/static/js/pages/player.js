import "../site/shell.js";
import { showProfile } from "../ladder/profile.js";
import { request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { boot } from "../site/boot.js";
import { byId, fill, h } from "../site/dom.js";
import { attempt, showRefusal } from "../site/notices.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { raceList } from "../watch/lists.js";

/** @type {import("../net/protocol.js").Race[]} */
const races = [];

/** @param {string} before */
async function showMore(before) {
  const page = await request("GET", `/api/players/${boot.player.id}/races?before=${before}`);
  races.push(...page.races);
  fill(
    byId("history"),
    h("p", { class: "muted" }, t(boot.player.id === me?.id ? "history.own_terms" : "history.terms")),
    races.length ? raceList(races) : h("p", {}, t("history.empty")),
    page.next && h("button", { onclick: attempt(() => showMore(page.next)) }, t("history.older")),
  );
}

fill(byId("who"), nameOf(boot.player));
showProfile(byId("statistics"), boot.player, boot.statistics, boot.is_blocked);
showMore("").catch(showRefusal);
