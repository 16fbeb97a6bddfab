/** A player's result on the daily deal: their place, their streak, and a line to share. Optional: Navigator.share. */

import { VARIANTS } from "../../engine/variants.js";
import { me } from "../../site/player.js";
import { clockText, t } from "../../site/text.js";
import { h, icon } from "../../site/ui/dom.js";
import { copyText } from "../../site/ui/sharing.js";

/** @import { Daily, Seat } from "../../net/wire.d.ts" */

/** @param {Daily} daily @param {Seat} seat The reader's. @param {boolean} isNarrowed */
export function dailyResult(daily, seat, isNarrowed = false) {
  const isOnBoard = daily.board.some(({ player }) => player.id === me?.id);
  const standing = { place: daily.place ?? 0, field: daily.ranked + (isOnBoard ? 0 : 1) };
  const isGuest = !me?.account && !me?.bot;
  const streak = t("daily.streak", { n: daily.streak });
  // It tells how the player did, and nothing of the cards. Its link is to the day's deal, not to their race.
  const line = [
    `Impatience · ${t("deal.daily")} ${daily.day}`,
    t(`variant.${daily.variant}`),
    seat.status !== "resigned" && `${seat.peak}/${VARIANTS[daily.variant].cards} · ${clockText(seat.time_ms ?? 0)}`,
    isOnBoard && !isNarrowed && t("daily.place", standing),
    daily.streak > 1 && streak,
    `${location.origin}/daily/${daily.variant}`,
  ];
  const text = line.filter(Boolean).join(" · ");
  const share = () => navigator.share({ text }).catch(() => {});
  return h(
    "section",
    { class: "tile stack" },
    daily.place !== null && h("strong", {}, t(isOnBoard ? "daily.place" : "daily.would_place", standing)),
    daily.place !== null && isNarrowed && h("p", { class: "muted" }, t("daily.among_followed")),
    daily.beat_percent !== null && h("p", {}, t("daily.beat", { percent: daily.beat_percent })),
    daily.unranked && h("p", {}, t(daily.unranked === "seen" ? "daily.was_seen" : "daily.hinted")),
    daily.held && h("p", {}, t("daily.held")),
    seat.status === "resigned" && h("p", {}, t("daily.resigned")),
    daily.place !== null && isGuest && h("p", {}, h("a", { href: "/account" }, t("daily.sign_up"))),
    h("p", {}, `${streak}. ${t("daily.come_back")}`),
    h("p", { class: "muted" }, t("daily.share")),
    h("p", { id: "share-line" }, text),
    h(
      "div",
      { class: "row" },
      h("button", { onclick: () => copyText(text) }, icon("copy"), t("site.copy")),
      "share" in navigator && h("button", { onclick: share }, t("site.share")),
    ),
  );
}
