/** The list in which a player can end any of their rooms and unfinished games. */

import { request } from "../../net/api.js";
import { isAgainstTheClock, kindOf } from "../../net/kinds.js";
import { me } from "../player.js";
import { clockText, t } from "../text.js";
import { msUntil } from "../time.js";
import { attempt, closeButton, confirmed, showDialog } from "../ui/dialogs.js";
import { fill, h, icon } from "../ui/dom.js";
import { games, keepList, namesOf, otherPeople, refresh } from "./under_way.js";

/** @import { Race } from "../../net/wire.d.ts" */

/** Nobody else is in it, and nothing is at stake. @param {Race} race */
const isCasual = (race) =>
  (kindOf(race).isCasual || (kindOf(race).isRoom && race.started_at !== null)) && otherPeople(race).length === 0;

export async function showGames() {
  await refresh();
  const list = h("div", { class: "stack" });
  keepList(() => {
    const casual = games.filter(isCasual);
    const endAll = async () => {
      if (await confirmed(t("games.end_casual"), t("games.end_casual_means", { n: casual.length }), t("games.end"))) {
        await end(casual);
      }
    };
    fill(
      list,
      casual.length > 1 && h("button", { type: "button", onclick: attempt(endAll) }, t("games.end_casual")),
      games.length ? h("ul", { class: "games" }, games.map(row)) : h("p", {}, t("games.none")),
    );
  });
  showDialog(t("games.title"), list, closeButton());
}

/** @param {Race[]} races */
async function end(races) {
  try {
    for (const { id } of races) await request("POST", `/api/races/${id}/leave`);
  } finally {
    await refresh();
  }
}

/** Such as "Against Hare". @param {Race} race */
export function companyText(race) {
  const rivals = race.seats.filter(({ player, ghost }) => player.id !== me?.id || ghost);
  if (race.tournament_name) return race.tournament_name;
  if (rivals.length) return t("games.against", { names: namesOf(rivals) });
  return t(kindOf(race).title ?? (isAgainstTheClock(race) ? "home.race_clock" : "games.empty_room"));
}

/** @param {Race} race */
function consequence(race) {
  if (race.started_at) return t(race.capacity === 1 ? "table.stop_means_solo" : "games.resign_means");
  const isClosed = !kindOf(race).isRoom || (race.host === me?.id && otherPeople(race).length === 0);
  return t(isClosed ? "room.close_means" : "games.leave_means");
}

/** @param {Race} race */
function row(race) {
  const variant = t(`variant.${race.variant}_short`);
  const endIt = async () => {
    if (await confirmed(`${variant} · ${companyText(race)}`, consequence(race), t("games.end"))) await end([race]);
  };
  return h(
    "li",
    { class: "game", "data-key": race.id },
    h(
      "span",
      {},
      h("a", { href: `/race/${race.id}` }, variant),
      h(
        "small",
        { class: "muted" },
        companyText(race),
        race.started_at && ` · ${clockText(-msUntil(race.started_at))}`,
      ),
    ),
    h("a", { class: "button plain", href: `/race/${race.id}`, "aria-label": t("home.return") }, icon("play")),
    // What leaving a tournament's race costs is explained on its own page.
    !race.tournament && h("button", { type: "button", onclick: attempt(endIt) }, t("games.end")),
  );
}
