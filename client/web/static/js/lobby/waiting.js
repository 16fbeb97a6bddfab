/** Who is in the queue, each one press from a race, and how many are online. */

import { Refused, request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { follow } from "../site/connection.js";
import { goToRace } from "../site/navigation/to_race.js";
import { ensurePlayer, me } from "../site/player.js";
import { t } from "../site/text.js";
import { attempt, toast } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";

/** @import { OpenSeek, OpenSeeks } from "../net/wire.d.ts" */

/** Returns the way to stop. */
export function keepWaitingList() {
  const [count, list] = [byId("online"), byId("waiting")];
  return follow("seeks", (/** @type {OpenSeeks} */ { online, seeks }) => {
    // The reader's own socket may not have been counted yet.
    count.textContent = t("lobby.online", { n: Math.max(online, 1) });
    fill(list, seeks.map(row));
    for (const badge of document.querySelectorAll("[data-waiting]")) {
      const n = seeks.filter(({ variant }) => variant === badge.getAttribute("data-waiting")).length;
      badge.textContent = n ? t("lobby.waiting", { n }) : "";
    }
  });

  /** @param {OpenSeek} seek */
  function row({ id, player, variant, rating, mixed }) {
    const isAlike = player.bot === Boolean(me?.bot);
    const mayRate = rating !== null && isAlike && Boolean(me?.account);
    const rated = mayRate && (!mixed || document.documentElement.dataset.rated === "on");
    if (rating !== null && !isAlike) return null;
    const race = attempt(async () => {
      await ensurePlayer();
      try {
        goToRace((await request("POST", `/api/seeks/${id}/accept`, { rated })).id, "ready");
      } catch (error) {
        if (!(error instanceof Refused && error.code === "not_found")) throw error;
        toast(t("lobby.gone"));
      }
    });
    const needsAccount = rating !== null && !mixed && !mayRate;
    const terms = rated || needsAccount ? `${t("account.rated")} · ${rating}` : t("ladder.unrated");
    return h(
      "li",
      { "data-key": `${id} ${variant} ${rated}` },
      h("div", {}, linkedName(player), h("small", {}, `${t(`variant.${variant}_short`)} · ${terms}`)),
      needsAccount
        ? h("a", { class: "button", href: "/account" }, t("lobby.sign_up"))
        : h("button", { class: "gold", onclick: race }, t("lobby.race")),
    );
  }
}
