/** Entering a tournament, with a code if it takes one. */

import { Refused, request } from "../net/api.js";
import { thisBrowser } from "../site/device/storage.js";
import { forgetMove } from "../site/inbox/briefings.js";
import { me, rename } from "../site/player.js";
import { explain, t } from "../site/text.js";
import { confirmed, toast } from "../site/ui/dialogs.js";
import { askFor } from "../site/ui/forms.js";

/** @import { Invitee } from "../net/wire.d.ts" */
/** @import { Scene } from "./scene.js" */

const BAD_CODES = ["wrong_code", "code_used"];

/** What the server has said of the reader's code, or of who they were in the series' earlier events. */
export const invitation = {
  /** @type {string | null} */ code: null,
  /** @type {Invitee | null} */ invitee: null,
  /** The code of the refusal. @type {string | null} */ fault: null,
};

/** A series' codes are kept together, since a personal one is good for all of its events. @param {Scene["event"]} event */
const shelves = ({ id, previous, series }) => [previous ?? id, series].flatMap((each) => (each ? `code:${each}` : []));

/** @param {Scene["event"]} event @param {string | null} code */
function keep(event, code) {
  for (const shelf of shelves(event)) thisBrowser.set(shelf, code);
}

/** @param {Scene["event"]} event @param {string | null} code @returns {Promise<Invitee>} */
const check = (event, code) => request("POST", `/api/tournaments/${event.id}/code`, { code, claim: true });

/** @param {Scene["event"]} event */
export const hasEntered = ({ entrants }) => entrants.some(({ player }) => player === me?.id);

let reading = Promise.resolve();

/** Finds out whom the link invites. Its code is kept, for a visitor who signs up first or comes back by another way. @param {Scene} scene */
export function readInvitation({ event, isOrganiser, redraw }) {
  const inLink = new URLSearchParams(location.hash.slice(1)).get("code");
  const kept = shelves(event).map((shelf) => thisBrowser.get(shelf));
  // An organiser opens other people's links too.
  const code = inLink ?? (isOrganiser ? null : (kept.find(Boolean) ?? null));
  const mayBeKnown = me && event.series && (event.previous || (event.needs_code && event.status !== "over"));
  Object.assign(invitation, { code, invitee: null, fault: null });
  // A league may still be running when the series' next one starts.
  const looksAhead =
    event.series && event.needs_code && (event.status === "over" || (event.window_s && event.started_at));
  if (!(inLink || (hasEntered(event) ? looksAhead : code || mayBeKnown))) return;
  reading = check(event, code)
    .then(
      (invitee) => {
        invitation.invitee = invitee;
        if (code && !isOrganiser) keep(event, code);
      },
      (error) => {
        if (!(error instanceof Refused && BAD_CODES.includes(error.code))) return;
        Object.assign(invitation, { code: null, fault: error.code });
        if (kept.includes(code)) keep(event, null);
      },
    )
    .then(redraw);
}

/**
 * @param {Scene} scene @param {boolean} isNewcomer Whether this press made the player, who so has a made-up name.
 * @param {boolean} asMember Whether to use the invitation.
 */
export async function enterEvent({ event, isOrganiser, send, redraw }, isNewcomer, asMember) {
  /** @param {string | null} code */
  async function enterWith(code) {
    const { name, is_entered_elsewhere } = await check(event, code);
    const moves = name && is_entered_elsewhere;
    if (moves && !(await confirmed(t("club.play_here"), t("club.play_here_means", { name }), t("club.play_here"))))
      return;
    // An account may have the name already. The player then keeps theirs, and the roster shows who they are.
    if (name && isNewcomer) await rename(name).catch(() => {});
    await send("entrants", { code, claim: Boolean(moves) || isOrganiser });
    forgetMove([event.id, event.previous, event.next]);
    if (moves) toast(t("club.moved_here"));
    if (invitation.invitee) invitation.invitee.is_entered_elsewhere = false;
    redraw();
    if (code && !isOrganiser) keep(event, code);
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
  await reading;
  const { code, invitee, fault } = invitation;
  const needsNone = !event.needs_code || isOrganiser || hasEntered(event);
  try {
    if (asMember && (code || invitee?.name)) return await enterWith(code);
    if (needsNone) return await send("entrants");
  } catch (error) {
    if (!(error instanceof Refused && [...BAD_CODES, "needs_code"].includes(error.code))) throw error;
    return askForCode(enterWith, explain(error.code));
  }
  askForCode(enterWith, explain(fault ?? "needs_code"));
}

/** @param {(code: string) => Promise<void>} enterWith @param {string} why */
function askForCode(enterWith, why) {
  const field = { required: true, maxlength: 200, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
  // People paste the whole of a personal link, too.
  const codeIn = (/** @type {string} */ typed) => new URLSearchParams(typed.split("#")[1]).get("code") ?? typed;
  askFor(t("event.enter"), t("club.code"), field, t("event.enter"), (typed) => enterWith(codeIn(typed)), why);
}
