/** The operator's notice and the player's memos, at the top of every page until they are closed. */

import { request } from "../net/api.js";
import { boot } from "./boot.js";
import { byId, h, icon } from "./dom.js";
import { attempt, toast } from "./notices.js";
import { thisTab } from "./storage.js";
import { t } from "./text.js";

const ASK_EVERY_MS = 15_000;
const CLOSED = "closed notice";

/** What has been pinned up, even if it is closed now. @type {Map<string, HTMLElement>} */
const pinned = new Map();
let noticeId = "";
let isInDoubt = false;

/** @param {string} key @param {string} text @param {string | false} href @param {() => unknown} [onClose] */
function pin(key, text, href, onClose) {
  if (pinned.has(key)) return;
  const close = attempt(async () => {
    element.remove();
    await onClose?.();
  });
  const label = href === "/about" ? t("about.title") : t("account.title");
  const element = h(
    "div",
    { class: "notice" },
    h("div", {}, h("p", { class: "typed" }, text, " ", href && h("a", { href }, label))),
    h("button", { class: "plain", "aria-label": t("site.close"), onclick: close }, icon("cross")),
  );
  pinned.set(key, element);
  byId("announcements").prepend(element);
  // Nothing may cover the cards, so the board is out of sight until the race ends.
  if (document.querySelector("#table:not([hidden])")) toast(text);
}

/** @param {{ id?: string | null, text?: string | null }} notice */
export function showNotice({ id, text }) {
  isInDoubt = false;
  if (id !== noticeId) pinned.get(noticeId)?.remove();
  noticeId = id ?? "";
  if (id && text && thisTab.get(CLOSED) !== id) pin(id, text, false, () => thisTab.set(CLOSED, id));
}

/** @param {import("../net/wire.d.ts").OwnMemo} memo */
export function showMemo({ id, kind, name, variant, points }) {
  const values = { name: name ?? "", variant: variant ? t(`variant.${variant}`) : "", n: points ?? 0 };
  const hasTask = !name && !points;
  // The account's page says this itself.
  if (kind === "no_recovery_code" && boot.own) return;
  pin(id, t(`memo.${kind}`, values), hasTask && "/account", () => request("DELETE", `/api/me/memos/${id}`));
}

export const showBan = () => pin("ban", t("memo.banned"), "/about");

/** A socket that comes back is told of a notice that is up, but not of one that was taken down meanwhile. */
export function doubtNotice() {
  isInDoubt = noticeId !== "";
}

/** A page that has no lobby socket to be told on asks instead. @param {() => boolean} isListening */
export function followNotice(isListening) {
  showNotice(boot.notice);
  setInterval(() => {
    if ((isInDoubt || !isListening()) && !document.hidden) request("GET", "/api/notice").then(showNotice, () => {});
  }, ASK_EVERY_MS);
}
