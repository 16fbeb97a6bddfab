/** The messages of the inbox that the player has yet to read. The server keeps track, for all their tabs and devices. */

import { follow, listen, send } from "../connection.js";
import { glanceIfAtTable, pin, unpin } from "./banner.js";

/** @type {Set<string>} */
const shown = new Set();
/** @type {Set<string>} */
const read = new Set();
/** Read here, and the server has yet to say that it knows. @type {Set<string>} */
const unconfirmed = new Set();
/** Shown on an earlier connection, and not yet sent on this one. @type {Set<string>} */
let doubtful = new Set();

/** @param {string} id @param {import("../ui/dom.js").Child} content @param {string} [urgentText] Is shown even during play. */
export function showUnread(id, content, urgentText) {
  if (shown.has(id) || read.has(id)) return;
  shown.add(id);
  pin(id, content, () => markRead(id));
  if (urgentText) glanceIfAtTable(urgentText);
}

/** @param {string} id */
export const isRead = (id) => read.has(id);

/** @param {string} id */
export function markRead(id) {
  if (read.has(id)) return;
  hide(id);
  read.add(id);
  unconfirmed.add(id);
  send({ t: "dismiss", ids: [id] });
}

/** @param {string} id */
function hide(id) {
  shown.delete(id);
  unpin(id);
}

listen({
  opened() {
    doubtful = new Set(shown);
    for (const id of unconfirmed) send({ t: "dismiss", ids: [id] });
  },
  heard(message) {
    if ("id" in message) doubtful.delete(String(message.id));
    if (message.t === "memo") doubtful.delete(message.memo.id);
    for (const id of message.t === "dismissed" ? message.ids : []) {
      hide(id);
      read.add(id);
      unconfirmed.delete(id);
    }
  },
});

// A new connection is sent the whole inbox before any topic.
export const forgetWhatHasGone = () =>
  follow("me", () => {
    doubtful.forEach(hide);
    doubtful.clear();
  });
