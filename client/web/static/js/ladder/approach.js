/** Challenging and following a player from their profile. */

import { request } from "../net/api.js";
import { boot } from "../site/boot.js";
import { follow } from "../site/connection.js";
import { askToChallenge } from "../site/people/challenge_form.js";
import { whereabouts } from "../site/people/whereabouts.js";
import { ensurePlayer, me } from "../site/player.js";
import { t } from "../site/text.js";
import { attempt } from "../site/ui/dialogs.js";
import { byId, fill, h, icon } from "../site/ui/dom.js";

/** @import { Follows, Player } from "../net/wire.d.ts" */

/** @type {Follows | null} */
let list = null;
let redraw = () => {};

follow("my_follows", (latest) => {
  list = latest;
  redraw();
});

/** @param {Player} player @param {boolean} isBlocked */
export function showApproach(player, isBlocked) {
  redraw = () => showApproach(player, isBlocked);
  const element = byId("approach");
  if (player.id === me?.id) return fill(element, h("a", { class: "button", href: "/players" }, t("people.title")));
  element.hidden = isBlocked || Boolean(player.level);
  if (element.hidden) return;
  if (boot.is_gone || player.is_deleted) return fill(element, h("p", { class: "muted" }, t("error.unapproachable")));
  if (me && !list) return;
  const followed = list?.follows.find((each) => each.player.id === player.id);
  const toggle = attempt(async () => {
    await ensurePlayer();
    await request(followed ? "DELETE" : "PUT", `/api/me/follows/${player.id}`);
  });
  fill(
    element,
    h("button", { class: "primary", onclick: () => askToChallenge(player) }, icon("bolt"), t("challenge.challenge")),
    h("button", { onclick: toggle }, t(followed ? "people.unfollow" : "people.follow")),
    followed && whereabouts(followed),
  );
}
