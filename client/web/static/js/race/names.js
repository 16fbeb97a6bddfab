import { h, icon } from "../site/dom.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";

/** @import { Player } from "../net/protocol.js" */

/** @param {string} text */
export const tag = (text) => h("span", { class: "tag" }, text);

/** A name with its labels, which stand apart so that no name can fake them. @param {Player} player */
export const nameOf = (player, isGhost = false) =>
  h(
    "span",
    { class: "name" },
    h("bdi", {}, player.name),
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

/** What is known of a deal. @param {import("../net/protocol.js").Race} race */
export const dealText = ({ grade, rated }) =>
  (rated ? `${t("account.rated")} · ` : "") +
  (grade ? t("deal.proved", { grade: t(`deal.${grade}`).toLowerCase() }) : t("deal.unproved"));
