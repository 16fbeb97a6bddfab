/** Entering a tournament, with a code if it takes one. */

import { Refused, request } from "../net/api.js";
import { thisBrowser } from "../site/device/storage.js";
import { me, rename } from "../site/player.js";
import { explain, t } from "../site/text.js";
import { askFor } from "../site/ui/forms.js";

/** @import { Scene } from "./scene.js" */

/** The link's code is kept, for a visitor who signs up first or comes back by another way. @param {string} eventId */
export function keptCode(eventId) {
  const inLink = new URLSearchParams(location.hash.slice(1)).get("code");
  if (inLink) thisBrowser.set(`code:${eventId}`, inLink);
  return inLink ?? thisBrowser.get(`code:${eventId}`);
}

/** @param {Scene} scene @param {boolean} isNewcomer Whether this press made the player, who so has a made-up name. */
export async function enterEvent({ event, isOrganiser, send }, isNewcomer) {
  /** @param {string} code */
  async function enterWith(code) {
    const { name } = await request("POST", `/api/tournaments/${event.id}/code`, { code });
    // An account may have the name already. The player then keeps theirs, and the roster shows who they are.
    if (name && isNewcomer) await rename(name).catch(() => {});
    await send("entrants", { code });
    // The address may be shared from now on.
    history.replaceState(null, "", location.pathname);
    if (name && me && !me.account && me.name !== name)
      askFor(
        t("club.your_name"),
        t("site.name"),
        { value: name, maxlength: 40, required: true },
        t("site.save"),
        rename,
        t("club.your_name_means", { name: me.name }),
      );
  }
  const code = event.needs_code && keptCode(event.id);
  const needsNone = !event.needs_code || isOrganiser || event.entrants.some(({ player }) => player === me?.id);
  try {
    if (code) return await enterWith(code);
    if (needsNone) return await send("entrants");
  } catch (error) {
    if (!(error instanceof Refused && ["wrong_code", "code_used"].includes(error.code))) throw error;
    thisBrowser.set(`code:${event.id}`, null);
    return askForCode(enterWith, explain(error.code));
  }
  askForCode(enterWith, t("error.needs_code"));
}

/** @param {(code: string) => Promise<void>} enterWith @param {string} why */
function askForCode(enterWith, why) {
  const field = { required: true, maxlength: 200, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  // People paste the whole of a personal link, too.
  const codeIn = (/** @type {string} */ typed) => new URLSearchParams(typed.split("#")[1]).get("code") ?? typed;
  askFor(t("event.enter"), t("club.code"), field, t("event.enter"), (typed) => enterWith(codeIn(typed)), why);
}
