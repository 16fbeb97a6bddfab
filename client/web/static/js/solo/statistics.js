/** The dialogs that show figures: the statistics, and a win. */

import { VARIANTS } from "../engine/variants.js";
import { celebrate } from "../race/result/celebration.js";
import { levelClearingIn } from "../race/room/bot_level.js";
import { sound } from "../site/device/sound.js";
import { raceABot } from "../site/navigation/to_race.js";
import { me } from "../site/player.js";
import { clockText, language, scoreText, t } from "../site/text.js";
import { attempt, closeButton, showDialog } from "../site/ui/dialogs.js";
import { fill, h, icon } from "../site/ui/dom.js";
import { sendResults, tallyOf } from "./results.js";
import { keep, recall, unsentResults } from "./saved.js";

/** @import { SoloGame } from "./game.js" */

/** Long enough to see the last cards land, and the court fly. */
const LINGER_MS = 1200;

/** @param {[label: string, value: string | number][]} pairs */
const figures = (pairs) =>
  h(
    "dl",
    { class: "tally" },
    pairs.map(([label, value]) => h("div", {}, h("dt", {}, label), h("dd", {}, value))),
  );

/** @param {string} variant */
function tallyFigures(variant) {
  const tally = tallyOf(variant);
  if (!tally) return h("p", { class: "muted" }, t("solo.none_yet"));
  const share = (tally.won / tally.played).toLocaleString(language, { style: "percent" });
  return figures([
    [t("solo.played"), tally.played],
    [t("solo.share_won"), share],
    [t("solo.streak"), tally.streak],
    [t("solo.best_streak"), tally.best_streak],
    [t("solo.best_time"), tally.best_time_ms === null ? "–" : clockText(tally.best_time_ms)],
    [t("solo.best_score"), scoreText(tally.best_score)],
  ]);
}

/** @param {string} first The variant at the table. */
export function showStatistics(first) {
  const all = h("div", { class: "stack", tabindex: -1, autofocus: true });
  const draw = () =>
    fill(
      all,
      [first, ...Object.keys(VARIANTS).filter((name) => name !== first && tallyOf(name))].map((name) => [
        h("h3", {}, t(`variant.${name}`)),
        tallyFigures(name),
      ]),
      unsentResults().length > 0 && h("p", { class: "muted" }, t("solo.unsent")),
      !me?.account && h("p", {}, h("a", { href: "/account" }, t("solo.sign_up"))),
    );
  draw();
  sendResults().then(draw);
  showDialog(t("solo.statistics"), all, closeButton());
}

/** Resolves to whether the player wants another deal. @param {SoloGame} game */
export async function showWin(game) {
  const { ms, moves, hints, undos } = game.saved;
  const [tally, offer] = [h("div", {}, tallyFigures(game.variant)), h("div", { class: "stack", hidden: true })];
  sound("won");
  celebrate();
  const isOnline = sendResults();
  await new Promise((resolve) => setTimeout(resolve, LINGER_MS));
  isOnline.then((is) => {
    fill(tally, tallyFigures(game.variant));
    if (is && game.counts && offer.isConnected && !recall("bot offered")) offerABot(offer, game);
  });
  const answer = await showDialog(
    t("solo.won"),
    figures([
      [t("figure.time"), clockText(ms)],
      [t("figure.moves"), moves],
      [t("figure.score"), scoreText(game.position.table.score)],
      [t("figure.hints"), hints],
      [t("figure.undos"), undos],
    ]),
    game.counts && [h("h3", {}, t("solo.statistics")), tally],
    h(
      "div",
      { class: "row end" },
      h("button", {}, t("site.close")),
      h("button", { class: "primary", value: "again", autofocus: true }, t("result.new_deal")),
    ),
    offer,
  );
  return answer === "again";
}

/** @param {HTMLElement} offer @param {SoloGame} game */
function offerABot(offer, { variant, saved }) {
  const level = levelClearingIn(saved.ms, variant);
  keep("bot offered", true);
  offer.hidden = false;
  fill(
    offer,
    h("p", { class: "muted" }, t("solo.bot_offer")),
    h("button", { type: "button", onclick: attempt(() => raceABot(variant, level)) }, icon("robot"), t("bot.race")),
  );
}
