/** Who is playing in this browser. */

import { request } from "../net/api.js";
import { askFor } from "./asking.js";
import { boot } from "./boot.js";
import { t } from "./text.js";

/** @import { Player } from "../net/protocol.js" */

/** @type {Player | null} */
export let me = boot.me;
/** @type {Promise<Player> | null} */
let becoming = null;

/** Become a guest, unless this browser is someone already. */
export async function ensurePlayer() {
  if (me) return me;
  // Another tab may have done so since this page was made.
  becoming ??= request("POST", "/api/me").finally(() => {
    becoming = null;
  });
  return adopt(await becoming);
}

/** @param {Player} player */
function adopt(player) {
  me = player;
  for (const element of document.querySelectorAll("[data-my-name]")) element.textContent = player.name;
  return player;
}

export async function askForName() {
  const field = { value: (await ensurePlayer()).name, maxlength: 40, required: true, autocomplete: "nickname" };
  const save = async (/** @type {string} */ name) => adopt(await request("PUT", "/api/me/name", { name }));
  askFor(t("site.change_name"), t("site.name"), field, t("site.save"), save);
}
