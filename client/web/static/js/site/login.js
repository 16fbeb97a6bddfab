/** Keeping a page true to its login, which another tab can change, and another device or a moderator can end. */

import { connectAs, follow, listen } from "./connection.js";
import { thisBrowser, thisTab } from "./device/storage.js";
import { pin } from "./inbox/banner.js";
import { reloadWhenSafe } from "./loading.js";
import { adopt, me, showBan } from "./player.js";
import { explain } from "./text.js";
import { h } from "./ui/dom.js";

/** @import { Player } from "../net/wire.d.ts" */

const PLAYER = "player";
const WHY_ENDED = "why the login ended";
/** The player did these themselves, or else learns of them from the next page. */
const NEEDS_NO_WORDS = ["logged_out", "deleted", "unauthorized"];

/** Whose browser this was when this tab last looked. @type {string | null} */
let known = null;

export function followLogin() {
  tellOtherTabs();
  addEventListener("playerchange", tellOtherTabs);
  addEventListener("storage", hearOtherTabs);
  document.addEventListener("visibilitychange", hearOtherTabs);
  follow("me", (/** @type {Player} */ player) => {
    if (player.id !== me?.id) return;
    if (Boolean(player.account) !== Boolean(me.account)) reloadWhenSafe();
    else if (player.name !== me.name) adopt(player);
  });
  listen({
    closed(code) {
      if (!code || code === "foreign_origin") return;
      thisTab.set(WHY_ENDED, code);
      explainEnd(code);
      if (me) reloadWhenSafe();
    },
  });
  const why = thisTab.get(WHY_ENDED);
  thisTab.set(WHY_ENDED, null);
  // The home page makes a guest, whose inbox says why.
  if (why && !me && (why === "banned" || location.pathname !== "/")) explainEnd(why);
}

/** @param {string} code */
function explainEnd(code) {
  if (code === "banned") showBan();
  else if (!NEEDS_NO_WORDS.includes(code)) pin("login", h("p", {}, explain(code)));
}

function tellOtherTabs() {
  if (me) thisBrowser.set(PLAYER, me.id);
  known = thisBrowser.get(PLAYER);
  connectAs(me?.id ?? null);
}

function hearOtherTabs() {
  const player = thisBrowser.get(PLAYER);
  if (!player || player === known) return;
  known = player;
  connectAs(player);
  if (player !== me?.id) reloadWhenSafe();
}
