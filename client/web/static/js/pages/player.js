import "../site/shell.js";
import { podiumsView } from "../ladder/podiums.js";
import { showProfile } from "../ladder/profile.js";
import { addDossier } from "../moderation/dossier.js";
import { request } from "../net/api.js";
import { nameOf } from "../race/names.js";
import { showTrend } from "../race/review/trend.js";
import { boot } from "../site/boot.js";
import { whenChanged } from "../site/connection.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { attempt, showRefusal } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { raceList } from "../watch/lists.js";

/** @type {import("../net/wire.d.ts").Race[]} */
const races = [];
/** @type {string[]} */
const held = [];

let hasAskedForMore = false;

/** @param {string} before */
async function showMore(before) {
  hasAskedForMore ||= before !== "";
  const page = await request("GET", `/api/players/${boot.player.id}/races?before=${before}`);
  if (!before) races.length = held.length = 0;
  races.push(...page.races);
  held.push(...page.held);
  fill(
    byId("history"),
    h("p", { class: "muted" }, t(boot.player.id === me?.id ? "history.own_terms" : "history.terms")),
    races.length ? raceList(races, held, boot.player.id) : h("p", {}, t("history.empty")),
    page.next && h("button", { onclick: attempt(() => showMore(page.next)) }, t("history.older")),
  );
}

fill(byId("who"), nameOf(boot.player));
showProfile(byId("statistics"), boot.player, boot.statistics, boot.is_blocked);
showTrend(byId("trend"), boot.player.id).catch(showRefusal);
fill(byId("podiums"), podiumsView(boot.podiums));
byId("podiums").hidden = !boot.podiums.length;
if (boot.can_moderate) addDossier(boot.player.id);
showMore("").catch(showRefusal);

// What the page shows depends on its reader, so the topic only says when to ask.
whenChanged(`statistics:${boot.player.id}`, () => readAgain().catch(() => {}));

async function readAgain() {
  const path = `/api/players/${boot.player.id}`;
  const [player, statistics] = await Promise.all([request("GET", path), request("GET", `${path}/statistics`)]);
  fill(byId("who"), nameOf(player));
  showProfile(byId("statistics"), player, statistics, boot.is_blocked);
  // Whoever has asked for older races is reading them.
  if (!hasAskedForMore) await showMore("");
}
