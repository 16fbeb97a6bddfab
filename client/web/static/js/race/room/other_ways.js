/** What the queue offers when it has no rival to give: a duel, a bot, or the race that the player is already in. */

import { request } from "../../net/api.js";
import { companyText } from "../../site/navigation/games_list.js";
import { askForDuel, goToRace, raceABot } from "../../site/navigation/to_race.js";
import { me } from "../../site/player.js";
import { t } from "../../site/text.js";
import { showDialog } from "../../site/ui/dialogs.js";
import { h } from "../../site/ui/dom.js";
import { levelLike } from "./bot_level.js";

/** @import { Race } from "../../net/wire.d.ts" */

/**
 * @param {string} variant @param {boolean} rated
 * @param {(go: () => Promise<void>) => (event: Event) => unknown} instead Makes a handler that first ends the seek.
 */
export async function otherWaysView(variant, rated, instead) {
  const id = me?.id ?? "";
  const { races } = await request("GET", `/api/players/${id}/races?limit=30`).catch(() => ({ races: [] }));
  const match = levelLike(races, id, variant);
  const level = match ?? document.documentElement.dataset.level;
  const bot = { name: t(`bot.${level}_name`), level: t(`bot.${level}_tag`) };
  /** @param {string} text @param {string} means @param {() => Promise<void>} go */
  const way = (text, means, go) =>
    h(
      "div",
      { class: "way" },
      h("button", { type: "button", onclick: instead(go) }, text),
      h("small", { class: "muted" }, means),
    );
  return [
    way(t("duel.offer"), t("duel.offer_means"), () => askForDuel(variant, rated)),
    way(t("bot.instead"), t(match ? "bot.your_match" : "bot.your_level", bot), () => raceABot(variant, level)),
  ];
}

/**
 * Says which race stands in the way of a seek, and resolves to whether the player has left it.
 * @param {Race} race @param {string} variant
 */
export async function offerWayPast(race, variant) {
  const choice = await showDialog(
    t("games.in_the_way"),
    h(
      "p",
      {},
      h("strong", {}, t(`variant.${race.variant}`)),
      " · ",
      companyText(race),
      race.rated && ` · ${t("account.rated")}`,
    ),
    h("p", { class: "muted" }, t("games.in_the_way_means")),
    h("button", { class: "primary", value: "return" }, t("home.return")),
    !race.tournament &&
      h(
        "button",
        { value: "leave" },
        t(race.started_at ? "games.resign_and_seek" : "games.leave_and_seek", {
          variant: t(`variant.${variant}_short`),
        }),
      ),
    h("button", {}, t("site.cancel")),
  );
  if (choice === "return") goToRace(race.id, "ready");
  if (choice !== "leave") return false;
  await request("POST", `/api/races/${race.id}/leave`);
  dispatchEvent(new Event("raceleft"));
  return true;
}
