import { dealNumber } from "../engine/deal.js";
import { VARIANTS } from "../engine/variants.js";
import { kindOf } from "../net/kinds.js";
import { seedAskedFor } from "../site/navigation/to_race.js";
import { me } from "../site/player.js";
import { lettersOf, t } from "../site/text.js";
import { h, icon } from "../site/ui/dom.js";

/** @import { Player } from "../net/wire.d.ts" */

const SHORT_NAME_LETTERS = 24;

/** For a headline or a sentence, with the whole name nearby. @param {string} name */
export function shortened(name) {
  const letters = lettersOf(name);
  if (letters.length <= SHORT_NAME_LETTERS) return name;
  return `${letters
    .slice(0, SHORT_NAME_LETTERS - 4)
    .join("")
    .trimEnd()}…`;
}

/** @param {string} text */
export const tag = (text) => h("span", { class: "tag" }, text);

/** A name with its labels, which stand apart so that no name can fake them. @param {Player} player */
export const nameOf = (player, isGhost = false) =>
  h(
    "span",
    { class: "name" },
    h("bdi", {}, player.name || t("duel.nameless")),
    player.account &&
      !player.bot &&
      h(
        "span",
        { class: "seal", role: "img", "aria-label": t("account.seal"), title: t("account.seal") },
        icon("tick"),
      ),
    player.bot && tag(player.level ? t(`bot.${player.level}_tag`) : t("site.bot")),
    isGhost ? tag(t("watch.ghost")) : player.id === me?.id && tag(t("site.you")),
  );

/** @param {Player} player */
export const linkedName = (player, isGhost = false) =>
  h("a", { class: "quiet", href: `/player/${player.id}` }, nameOf(player, isGhost));

/** The colour that stands for a seat in bars and charts. @param {number} number */
export const seatColour = (number) => `--seat: var(--seat-${number})`;

/** What is known of a deal. @param {import("../net/wire.d.ts").Race} race */
export const dealText = (race) =>
  [
    kindOf(race).apart && t(kindOf(race).title ?? ""),
    race.rated && t("account.rated"),
    // Whoever races apart is told nothing of the deal in advance.
    (!kindOf(race).apart || race.started_at) &&
      (numberedDealText(race.variant, race.seed ?? seedAskedFor(race.id)) ?? proofText(race)),
  ]
    .filter(Boolean)
    .join(" · ");

/** A cleared table is a proof too. Nobody has tried to prove a deal that was chosen by its seed. @param {import("../net/wire.d.ts").Race} race */
function proofText({ fair, awaits_deal, grade, seats, custom_seed }) {
  if (fair) return t("deal.is_fair");
  if (awaits_deal) return t("deal.being_chosen");
  if (grade) return t("deal.proved", { grade: t(`deal.${grade}`).toLowerCase() });
  if (seats.some(({ status }) => status === "cleared")) return t("deal.cleared");
  return t(custom_seed ? "deal.chosen" : "deal.unproved");
}

/** Such as "deal 617", if the seed names a numbered deal. @param {string} variant @param {string | null} seed */
function numberedDealText(variant, seed) {
  const number = dealNumber(VARIANTS[variant], seed ?? "");
  return number ? t("deal.numbered", { number }) : null;
}

/** The variant's name, and the deal's number if it has one. @param {{ variant: string, seed: string | null }} race */
export const gameText = ({ variant, seed }) =>
  [t(`variant.${variant}`), numberedDealText(variant, seed)].filter(Boolean).join(" · ");
