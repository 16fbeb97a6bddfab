/** Telling a player what has become of their runs. It is shown on any page, until it is closed or looked at. */

import { boot } from "../boot.js";
import { t } from "../text.js";
import { h } from "../ui/dom.js";
import { markRead, showUnread } from "./unread.js";

/** @import { Duel, DuelsEnded } from "../../net/wire.d.ts" */

/** To follow a sentence. @param {Pick<Duel, "rating" | "rating_change">} result */
export const pointsText = ({ rating, rating_change: change }) =>
  change === null ? "" : ` ${t("ladder.rating")}: ${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)})`;

/** How a duel that is no longer waiting ended. @param {Duel} duel */
export function endingText({ outcome, rival, rating, rating_change, void: isVoid, withdrawn }) {
  if (!rival) return t(withdrawn ? "duel.withdrawn" : isVoid ? "duel.void" : "duel.expired");
  return t(`duel.you_${outcome}`, { name: `\u2068${rival.name}\u2069` }) + pointsText({ rating, rating_change });
}

/** @param {DuelsEnded} news */
export function showDuelNews(news) {
  const { race, result } = news.duel;
  if (location.pathname !== "/duels" && !(result && result === boot.race?.id)) {
    return showUnread(news.id, [
      h("p", {}, endingText(news.duel)),
      result && h("a", { href: `/race/${result}` }, t("table.to_result")),
      result && " · ",
      h("a", { href: `/replay/${result ?? race}` }, t("watch.see_replay")),
    ]);
  }
  // The page says it, but that counts only in a tab that is in view.
  if (document.hidden) document.addEventListener("visibilitychange", () => showDuelNews(news), { once: true });
  else markRead(news.id);
}
