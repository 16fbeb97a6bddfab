import "../site/shell.js";
import { request } from "../net/api.js";
import { Socket } from "../net/socket.js";
import { linkedName } from "../race/names.js";
import { peekingWarning } from "../race/room.js";
import { boot } from "../site/boot.js";
import { byId, fill, h } from "../site/dom.js";
import { me } from "../site/player.js";
import { shareBox } from "../site/sharing.js";
import { dateText, t } from "../site/text.js";
import { nextForMe, organiserControls } from "../tournament/acts.js";
import { matchesView, reveal } from "../tournament/bracket.js";
import { entrantsView, podium, standingsView } from "../tournament/field.js";
import { isKnockOut } from "../tournament/shapes.js";
import { kindText, logText, statusText, termsOf } from "../tournament/wording.js";

/** @import { Child } from "../site/dom.js" */
/** @import { Scene, Tournament } from "../tournament/shapes.js" */

const ADDRESS = `/api/tournaments/${boot.tournament.id}`;
/** A larger event has more changes, more readers and a larger document. */
const PAUSE_MS_AN_ENTRANT = 10;
const LEAST_PAUSE_MS = 300;

/** @type {Scene} */
const scene = {
  event: boot.tournament,
  isOrganiser: boot.tournament.organiser === me?.id,
  rounds: {},
  redraw,
  send: async (path, body, method = "POST") => take(await request(method, `${ADDRESS}/${path}`, body)),
};
let latestVersion = 0;
let isFetching = false;

/** @param {Tournament} event */
function take(event) {
  if (event.version >= scene.event.version) scene.event = event;
  redraw();
}

async function catchUp() {
  if (isFetching) return;
  isFetching = true;
  while (scene.event.version < latestVersion) {
    take(await request("GET", ADDRESS).catch(() => scene.event));
    await new Promise((resume) => setTimeout(resume, LEAST_PAUSE_MS + PAUSE_MS_AN_ENTRANT * scene.event.entrant_count));
  }
  isFetching = false;
}

/** @param {string} key @param {Child[]} content */
const panel = (key, ...content) =>
  h("section", { class: "panel stack", "data-key": key }, h("h2", {}, t(key)), ...content);

function redraw() {
  const { event } = scene;
  const { planned_rounds, rounds } = event;
  const notices = [
    event.spectate === "open" && event.status !== "over" && peekingWarning(event.delay_s),
    planned_rounds && rounds && planned_rounds < rounds && t("event.rounds_cut", { n: planned_rounds, asked: rounds }),
  ];
  const round = event.matches.reduce((last, match) => Math.max(last, match.round), 0);
  const about = [
    kindText(event),
    statusText(event),
    event.format === "swiss" &&
      event.status === "running" &&
      `${t("event.round", { n: round })}/${planned_rounds}`.replace(" ", "\u00a0"),
    t("room.seats", { n: event.entrant_count }).replace(" ", "\u00a0"),
  ];
  const hasWinner = event.status === "over" && !event.cancelled && event.matches.length > 0;
  const play = [
    panel("event.standings", standingsView(scene)),
    event.matches.length > 0 && panel("event.matches", matchesView(scene)),
  ];
  fill(
    byId("event"),
    h("div", {}, nextForMe(scene)),
    h("h1", {}, event.name),
    h("p", { class: "muted" }, about.filter(Boolean).join(" · ")),
    h("div", { class: "row organising" }, organiserControls(scene)),
    h(
      "div",
      { class: "stack" },
      notices.map((text) => text && h("p", { class: "notice" }, text)),
    ),
    h("div", {}, hasWinner && podium(event)),
    h("div", {}, event.status === "open" && shareBox(`/tournament/${event.id}`, t("event.link"))),
    h(
      "div",
      { class: "stack" },
      event.started_at ? (isKnockOut(event) ? play.reverse() : play) : panel("event.entrants", entrantsView(scene)),
    ),
    panel(
      "event.terms",
      h("p", {}, t("event.organiser"), " ", linkedName(event.players[event.organiser])),
      termsOf(event).map((text) => h("p", {}, text)),
      event.started_at && h("div", { class: "row" }, exportLinks()),
    ),
    event.log.length > 0 &&
      panel(
        "event.log",
        h(
          "ul",
          { class: "log" },
          event.log
            .toReversed()
            .map((entry) =>
              h("li", {}, logText(event, entry), " ", h("small", { class: "muted" }, dateText(entry.at))),
            ),
        ),
      ),
  );
  reveal(byId("event"));
}

const exportLinks = () =>
  ["standings", "matches"].flatMap((table) =>
    ["csv", "json"].map((kind) =>
      h(
        "a",
        { class: "button", href: `${ADDRESS}/${table}.${kind}`, download: true },
        `${t(`event.${table}`)}, ${kind.toUpperCase()}`,
      ),
    ),
  );

new Socket(`/ws/tournament/${scene.event.id}`, {
  heard(/** @type {{ version?: number }} */ message) {
    byId("reconnecting").hidden = true;
    latestVersion = message.version ?? latestVersion;
    catchUp();
  },
  lost: () => byId("reconnecting").removeAttribute("hidden"),
});
redraw();
