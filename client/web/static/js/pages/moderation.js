import "../site/shell.js";
import { caseView } from "../moderation/cases.js";
import { showLog } from "../moderation/log.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { dateText, language, t } from "../site/text.js";
import { attempt, showRefusal } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { Activity, Ban, Bans, Docket } from "../net/wire.d.ts" */

async function reload() {
  /** @type {[Docket, Bans]} */
  const [docket, bans] = await Promise.all([request("GET", "/api/moderation"), request("GET", "/api/moderation/bans")]);
  const { cases, open_cases = 0 } = docket;
  fill(
    byId("docket"),
    cases.length ? cases.map((each) => caseView(each, reload)) : h("p", { class: "panel" }, t("moderation.no_cases")),
    open_cases > cases.length &&
      h("p", { class: "muted" }, t("moderation.more_cases", { n: open_cases - cases.length })),
  );
  showBans(bans);
  showLog(byId("log"), docket);
}

/** @param {Bans} page */
function showBans({ bans, next }) {
  const showOlder = attempt(async () => {
    const older = await request("GET", `/api/moderation/bans?before=${next}`);
    showBans({ bans: [...bans, ...older.bans], next: older.next });
  });
  fill(
    byId("bans"),
    h("p", { class: "muted" }, t(bans.length ? "moderation.bans_means" : "moderation.no_bans")),
    bans.map(banView),
    next && h("div", { class: "row" }, h("button", { onclick: showOlder }, t("moderation.older"))),
  );
}

/** @param {Ban} ban */
function banView({ player, at, moderator, reason }) {
  const lift = attempt(() => request("DELETE", `/api/moderation/bans/${player.id}`).then(reload));
  return h(
    "div",
    { class: "row apart", "data-key": player.id },
    h(
      "div",
      { class: "banned" },
      linkedName(player),
      h("small", { class: "muted" }, moderator?.name, " · ", dateText(at)),
      reason && h("q", {}, reason),
    ),
    h("button", { onclick: lift }, t("moderation.unban")),
  );
}

/** @param {Activity} activity */
function showActivity({ online, days }) {
  const dates = new Intl.DateTimeFormat(language, { day: "numeric", month: "short", timeZone: "UTC" });
  const headings = [t("moderation.day"), t("moderation.sign_ups"), t("moderation.races")];
  const rows = days.map(({ day, sign_ups, races }) => [dates.format(new Date(day)), sign_ups, races]);
  const row = (/** @type {"th" | "td"} */ tag, /** @type {(string | number)[]} */ cells) =>
    h("tr", {}, ...cells.map((cell) => h(tag, {}, cell)));
  fill(
    byId("activity"),
    h("summary", {}, t("moderation.activity", { online, sign_ups: days[0].sign_ups, races: days[0].races })),
    h("table", {}, h("thead", {}, row("th", headings)), h("tbody", {}, ...rows.map((cells) => row("td", cells)))),
  );
}

reload().catch(showRefusal);
request("GET", "/api/moderation/activity").then(showActivity, showRefusal);
