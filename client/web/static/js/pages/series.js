import "../site/shell.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { boot } from "../site/boot.js";
import { whenChanged } from "../site/connection.js";
import { me } from "../site/player.js";
import { dateText, t } from "../site/text.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";
import { copyText } from "../site/ui/sharing.js";
import { sheet } from "../site/ui/sheet.js";
import { calendarButton } from "../tournament/calendar.js";
import { resultsText } from "../tournament/chat.js";

/** @import { Edition, Series } from "../net/wire.d.ts" */

/** @param {Edition} edition @param {Series["players"]} players */
function editionView({ id, name, status, at, winners }, players) {
  const outcome = winners.length
    ? t("club.won_by", { names: winners.map((each) => players[each].name).join(", ") })
    : t(`event.is_${status}`);
  const about = h("span", { class: "about" }, h("span", {}, outcome), at && h("span", {}, dateText(at)));
  return h("li", {}, h("a", { href: `/tournament/${id}` }, h("strong", {}, name), about));
}

/** @param {Series} series */
function show({ id, name, season, events, table, players }) {
  const title = t("club.season", { year: season });
  const rows = table.map(({ player, place, points, played, wins }) => ({
    key: player,
    isMine: player === me?.id,
    cells: [place, linkedName(players[player]), h("strong", {}, points), played, wins],
  }));
  const copy = () => copyText(resultsText(`${name} · ${title}`, table, players, true));
  fill(
    byId("series"),
    h(
      "section",
      { class: "panel stack" },
      h("h2", {}, title),
      rows.length
        ? sheet(title, ["#", t("event.player"), t("event.points"), t("club.played"), t("club.won")], rows)
        : h("p", {}, t("club.no_results")),
      h("p", { class: "muted" }, t("club.season_terms")),
      rows.length > 0 &&
        h("div", { class: "row" }, h("button", { onclick: copy }, icon("copy"), t("club.copy_results"))),
    ),
    h("div", { class: "row apart" }, h("h2", {}, t("event.all")), calendarButton(`/api/series/${id}`)),
    h(
      "ul",
      { class: "races" },
      events.map((edition) => editionView(edition, players)),
    ),
  );
}

show(boot.series);
// A member sees the series' private events too.
const readAgain = () => request("GET", `/api${location.pathname}${location.search}`).then(show, () => {});
for (const topic of [`series:${boot.series.id}`, "my_activity"]) whenChanged(topic, readAgain);
