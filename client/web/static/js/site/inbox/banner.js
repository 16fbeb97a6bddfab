/** The one place, at the top of every page, where things stay until they are closed. */

import { t } from "../text.js";
import { toast } from "../ui/dialogs.js";
import { byId, h, icon } from "../ui/dom.js";

const LONGEST_TOAST = 140;

/** @type {Map<string, HTMLElement>} */
const pinned = new Map();

/** Pinning a key again changes nothing. @param {string} key @param {import("../ui/dom.js").Child} content @param {() => void} [closed] */
export function pin(key, content, closed) {
  if (pinned.has(key)) return;
  const onclick = () => {
    unpin(key);
    closed?.();
  };
  const button = h("button", { class: "plain", "aria-label": t("site.close"), onclick }, icon("cross"));
  const element = h("div", { class: "notice" }, h("div", {}, content), button);
  pinned.set(key, element);
  byId("announcements").prepend(element);
}

/** @param {string} key */
export function unpin(key) {
  pinned.get(key)?.remove();
  pinned.delete(key);
}

/** @param {string} text */
export const glance = (text) => toast(text.length > LONGEST_TOAST ? `${text.slice(0, LONGEST_TOAST)}…` : text);

/** Nothing may cover the cards, so the banner is out of sight until the race ends. @param {string} text */
export const glanceIfAtTable = (text) => document.querySelector("#table:not([hidden])") && glance(text);
