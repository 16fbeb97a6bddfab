/** Who is playing in this browser. */

import { Refused, request } from "../net/api.js";
import { boot } from "./boot.js";
import { glanceIfAtTable, pin } from "./inbox/banner.js";
import { t } from "./text.js";
import { h } from "./ui/dom.js";
import { askFor } from "./ui/forms.js";

/** @import { Player } from "../net/wire.d.ts" */

/** @type {Player | null} */
export let me = boot.me;
/** @type {Promise<Player> | null} */
let becoming = null;

/** Become a guest, unless this browser already has a player. */
export async function ensurePlayer() {
  if (me) return me;
  // Another tab may have done so since this page was made.
  becoming ??= request("POST", "/api/me").finally(() => {
    becoming = null;
  });
  try {
    return adopt(await becoming);
  } catch (error) {
    if (error instanceof Refused && error.code === "banned") showBan();
    throw error;
  }
}

export function showBan() {
  // The account's page says this itself.
  if (boot.banned) return;
  const links = [h("a", { href: "/about" }, t("about.title")), " · ", h("a", { href: "/account" }, t("account.data"))];
  pin("ban", h("p", {}, t("memo.banned"), " ", links));
  glanceIfAtTable(t("memo.banned"));
}

/** @param {Player} player */
export function adopt(player) {
  me = player;
  dispatchEvent(new Event("playerchange"));
  for (const element of document.querySelectorAll("[data-my-name]")) element.textContent = player.name;
  return player;
}

/** @param {string} name */
export const rename = async (name) => adopt(await request("PUT", "/api/me/name", { name }));

export async function askForName() {
  const field = { value: (await ensurePlayer()).name, maxlength: 40, required: true, autocomplete: "nickname" };
  askFor(t("site.change_name"), t("site.name"), field, t("site.save"), rename);
}
