/** Lists of players, each with a way to challenge them. */

import { linkedName } from "../race/names.js";
import { follow } from "../site/connection.js";
import { whenReplaced } from "../site/navigation/in_place.js";
import { askToChallenge } from "../site/people/challenge_form.js";
import { whereabouts } from "../site/people/whereabouts.js";
import { me } from "../site/player.js";
import { t } from "../site/text.js";
import { fill, h } from "../site/ui/dom.js";

/** @import { Followed, Follows, Player } from "../net/wire.d.ts" */

/** @param {Player} player @param {Followed | undefined} followed @param {import("../site/ui/dom.js").Child} [more] */
export const playerRow = (player, followed, more) =>
  h(
    "li",
    { "data-key": player.id },
    h("div", {}, linkedName(player), followed && whereabouts(followed)),
    player.id !== me?.id &&
      h(
        "span",
        { class: "row" },
        more,
        h("button", { onclick: () => askToChallenge(player) }, t("challenge.challenge")),
      ),
  );

let stop = () => {};
whenReplaced(() => stop());

/** It takes the place of any earlier list. @param {HTMLElement} list */
export function keepFollowedOnline(list) {
  const stopEarlier = stop;
  stop = follow("my_follows", (/** @type {Follows} */ { follows }) => {
    const rows = follows.filter(({ online }) => online).map((followed) => playerRow(followed.player, followed));
    fill(list, rows.length ? rows : h("li", { class: "muted" }, t("people.nobody_online")));
  });
  stopEarlier();
}
