/** An organiser's announcement, on whatever page an entrant has open. It stays until they close it. */

import { boot } from "./boot.js";
import { byId, h, icon } from "./dom.js";
import { toast } from "./notices.js";
import { thisBrowser } from "./storage.js";
import { t } from "./text.js";

const LONGEST_TOAST = 140;

/** @type {Set<string>} */
const heard = new Set();

/** @param {import("../net/wire.d.ts").Announced} announcement */
export function showAnnouncement({ id, tournament, name, at, text }) {
  const key = `announcement:${tournament}`;
  if (heard.has(id) || Date.parse(at) <= Number(thisBrowser.get(key))) return;
  heard.add(id);
  const markAsRead = () => thisBrowser.set(key, String(Math.max(Date.parse(at), Number(thisBrowser.get(key)))));
  const glance = () => toast(text.length > LONGEST_TOAST ? `${text.slice(0, LONGEST_TOAST)}…` : text);
  // The event's own page lists its announcements.
  if (document.getElementById("event") && boot.tournament.id === tournament) {
    if (!boot.tournament.announcements.some((each) => each.at === at)) glance();
    return markAsRead();
  }
  // Nothing may cover the cards, so the notice is out of sight until the race ends.
  if (document.querySelector("#table:not([hidden])")) glance();
  const close = () => {
    markAsRead();
    notice.remove();
  };
  const notice = h(
    "div",
    { class: "notice" },
    h("div", {}, h("a", { href: `/tournament/${tournament}` }, h("bdi", {}, name)), h("p", { class: "typed" }, text)),
    h("button", { class: "plain", "aria-label": t("site.close"), onclick: close }, icon("cross")),
  );
  byId("announcements").prepend(notice);
}
