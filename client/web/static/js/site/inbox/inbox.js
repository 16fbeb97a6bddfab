/** What each kind of message in the player's inbox does, on whatever page they have open. */

import { boot } from "../boot.js";
import { connectedAs, follow, listen, send } from "../connection.js";
import { thisTab } from "../device/storage.js";
import { load } from "../loading.js";
import { t } from "../text.js";
import { h } from "../ui/dom.js";
import { glance, glanceIfAtTable, pin, unpin } from "./banner.js";
import { takeBriefing } from "./briefings.js";
import { call, endCall, showChallenge } from "./calls.js";
import { forgetWhatHasGone, isRead, markRead, showUnread } from "./unread.js";

/** @import { Announced, Notice, OwnMemo, ToSeeker } from "../../net/wire.d.ts" */

const CLOSED_NOTICE = "closed notice";

/** @type {{ [Message in ToSeeker as Message["t"]]?: (message: Message) => unknown }} */
const KINDS = {
  announced: showAnnouncement,
  briefing(briefing) {
    takeBriefing(briefing);
    if (briefing.race) endCall(briefing.race);
  },
  challenge_news: ({ challenge }) => showChallenge(challenge),
  duels_ended: async (news) => (await load(import.meta.resolve("./duels.js"))).showDuelNews(news),
  match_news: async (news) => (await load(import.meta.resolve("../open_matches.js"))).showMatchNews(news),
  matched: ({ race, tournament }) => tournament && race !== boot.race?.id && call(race),
  memo: ({ memo }) => showMemo(memo),
  race_ended: async (news) => (await load(import.meta.resolve("./results.js"))).showRaceEnded(news),
};

export function openInbox() {
  // What a hidden page is sent is also pushed.
  const sayVisibility = () => connectedAs && send({ t: "visibility", hidden: document.hidden });
  document.addEventListener("visibilitychange", sayVisibility);
  listen({
    opened: () => document.hidden && sayVisibility(),
    heard: (message) => KINDS[message.t]?.(/** @type {never} */ (message)),
  });
  forgetWhatHasGone();
  if (!boot.is_copy) showNotice(boot.notice);
  follow("notice", showNotice);
}

/** @param {Announced} announcement */
function showAnnouncement({ id, tournament, name, at, text }) {
  const event = document.getElementById("event") && boot.tournament;
  if (!(event && [event.id, event.previous, event.next].includes(tournament))) {
    const link = h("a", { href: `/tournament/${tournament}` }, h("bdi", {}, name));
    return showUnread(id, [link, h("p", { class: "typed" }, text)], text);
  }
  // The event's own page lists its announcements.
  if (!isRead(id) && !event.announcements.some((each) => each.at === at)) glance(text);
  markRead(id);
}

/** @param {OwnMemo} memo */
function showMemo({ id, kind, name, variant, points }) {
  // The account's page says this itself.
  if (kind === "no_recovery_code" && boot.own) return;
  const text = t(`memo.${kind}`, { name: name ?? "", variant: variant ? t(`variant.${variant}`) : "", n: points ?? 0 });
  const hasTask = !name && !points;
  showUnread(id, h("p", {}, text, " ", hasTask && h("a", { href: "/account" }, t("account.title"))), text);
}

let noticeId = "";

/** The operator's notice is for visitors with no inbox too, so the tab remembers that it was closed. @param {Notice} notice */
function showNotice({ id, text }) {
  if ((id ?? "") === noticeId) return;
  unpin("notice");
  noticeId = id ?? "";
  if (!id || !text || thisTab.get(CLOSED_NOTICE) === id) return;
  pin("notice", h("p", { class: "typed" }, text), () => thisTab.set(CLOSED_NOTICE, id));
  glanceIfAtTable(text);
}
