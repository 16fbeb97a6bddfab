/** Telling a player the result of a race that went on after their own play was over. */

import { isSeatOf } from "../../net/protocol.js";
import { boot } from "../boot.js";
import { me } from "../player.js";
import { t } from "../text.js";
import { h } from "../ui/dom.js";
import { pointsText } from "./duels.js";
import { markRead, showUnread } from "./unread.js";

/** @import { Race, RaceEnded } from "../../net/wire.d.ts" */

/** @param {Race} race */
function outcomeText(race) {
  const own = race.seats.find((seat) => isSeatOf(race, seat, me?.id));
  if (!own?.place) return t("result.called_off");
  const rivals = race.seats.filter((seat) => seat !== own);
  const isShared = rivals.some(({ place }) => place === 1);
  const key = own.place === 1 ? (isShared ? "tied" : "won") : rivals.length > 1 ? "placed" : "lost";
  const names = rivals.map(({ player }) => `\u2068${player.name}\u2069`).join(", ");
  return t(`result.news_${key}`, { names, place: own.place, all: race.seats.length }) + pointsText(own);
}

/** @param {RaceEnded} news */
export function showRaceEnded(news) {
  const { id, race } = news;
  if (race.id !== boot.race?.id) {
    const link = h("a", { href: `/race/${race.id}` }, t("table.to_result"));
    return showUnread(id, h("p", {}, outcomeText(race), " ", link));
  }
  // The race's own page says it, but not to someone who is waiting there for their next rival.
  if (document.hidden) document.addEventListener("visibilitychange", () => showRaceEnded(news), { once: true });
  else if (!document.querySelector(".seeking")) markRead(id);
}
