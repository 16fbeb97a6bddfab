/** Telling a player what has become of their runs. It is shown on any page, until it is closed or looked at. */

import { request } from "../net/api.js";
import { boot } from "./boot.js";
import { byId, fill, h, icon } from "./dom.js";
import { t } from "./text.js";

/** @import { Duel } from "../net/wire.d.ts" */

/** How a duel that is no longer waiting ended. @param {Duel} duel */
export function endingText({ outcome, rival, rating, rating_change: change, void: isVoid, withdrawn }) {
  if (!rival) return t(withdrawn ? "duel.withdrawn" : isVoid ? "duel.void" : "duel.expired");
  const points =
    change === null ? "" : ` ${t("ladder.rating")}: ${rating} (${change < 0 ? "−" : "+"}${Math.abs(change)})`;
  return t(`duel.you_${outcome}`, { name: `\u2068${rival.name}\u2069` }) + points;
}

/** @param {Duel} duel */
const markSeen = ({ race }) => request("PUT", `/api/duels/${race}/seen`).catch(() => {});

/** @type {(duels: Duel[]) => void} */
let onRead = () => {};
let hasHadNews = false;

/** @param {(duels: Duel[]) => void} listener */
export function whenDuelsAreRead(listener) {
  onRead = listener;
}

export async function showDuelNews() {
  hasHadNews = true;
  /** @type {{ duels: Duel[] } | null} */
  const list = await request("GET", "/api/duels").catch(() => null);
  if (!list) return;
  onRead(list.duels);
  const unseen = list.duels.filter((duel) => duel.unseen);
  const isOnThisPage = (/** @type {Duel} */ duel) =>
    location.pathname === "/duels" || (duel.result && duel.result === boot.race?.id);
  if (!document.hidden) for (const duel of unseen.filter(isOnThisPage)) markSeen(duel);
  fill(byId("duel-news"), unseen.filter((duel) => !isOnThisPage(duel)).map(notice));
}

// News counts as seen only in a tab that is in view, and another tab may have closed it meanwhile.
document.addEventListener("visibilitychange", () => hasHadNews && !document.hidden && showDuelNews());

/** @param {Duel} duel */
function notice(duel) {
  const close = (/** @type {Event} */ { currentTarget }) => {
    /** @type {Element} */ (currentTarget).parentElement?.remove();
    markSeen(duel);
  };
  return h(
    "div",
    { class: "notice row", "data-key": duel.race },
    h(
      "div",
      {},
      h("p", {}, endingText(duel)),
      duel.result && [h("a", { href: `/race/${duel.result}` }, t("table.to_result")), " · "],
      h("a", { href: `/replay/${duel.result ?? duel.race}` }, t("watch.see_replay")),
    ),
    h("button", { class: "plain", "aria-label": t("site.close"), onclick: close }, icon("cross")),
  );
}
