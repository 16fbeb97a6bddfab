/** Help from the server: a hint, and whether the game can still be won. */

import { Refused, request } from "../net/api.js";
import { follow } from "../site/connection.js";
import { ensurePlayer } from "../site/player.js";
import { explain, t } from "../site/text.js";
import { showDialog } from "../site/ui/dialogs.js";
import { fill, h } from "../site/ui/dom.js";

/** @import { Outlook } from "../net/wire.d.ts" */
/** @import { SoloGame } from "./game.js" */

const MOST_MOVES = 5000;
const PATIENCE_MS = 60_000;

/** @param {"hint" | "outlook"} what @param {SoloGame} game */
async function ask(what, { variant, saved: { seed, line } }) {
  const moves = [...line];
  if (moves.length > MOST_MOVES) throw new Refused("too_long");
  await ensurePlayer();
  return request("POST", `/api/solo/${what}`, { variant, seed, moves });
}

/** @param {unknown} error */
export function whyNoHelp(error) {
  if (!(error instanceof Refused)) throw error;
  if (error.code === "too_long") return t("solo.too_long");
  return error.code === "offline" ? t("solo.help_offline") : explain(error.code);
}

/**
 * Null if no move helps, and undefined if the player has moved on meanwhile.
 * @param {SoloGame} game @param {() => boolean} isCurrent
 */
export async function hintFor(game, isCurrent) {
  const { position } = game;
  /** @type {{ move: string | null }} */
  const { move } = await ask("hint", game);
  if (!isCurrent() || game.position !== position) return undefined;
  if (move) game.countHint();
  return move;
}

/** Resolves to whether the player wants another deal. @param {SoloGame} game @param {() => boolean} isCurrent */
export async function askIfWinnable(game, isCurrent) {
  const { position } = game;
  const words = h("p", { role: "status" }, t("solo.looking"));
  const buttons = h("div", { class: "row end" }, h("button", {}, t("site.close")));
  const closed = showDialog(t("solo.can_i_win"), words, buttons);
  /** @param {string} text @param {[label: string, value: string | number]} [way] */
  const say = (text, way) => {
    fill(words, text);
    fill(buttons, h("button", {}, t("site.close")), way && h("button", { class: "primary", value: way[1] }, way[0]));
  };
  try {
    const { verdict, winnable_after: won } = await settled(await ask("outlook", game), closed);
    const back = game.saved.line.length - (won ?? 0);
    if (["winnable", "lost", "unwinnable"].includes(verdict) && isCurrent()) game.countHint();
    if (verdict === "winnable") say(t("solo.winnable"));
    else if (verdict === "unwinnable") say(t("solo.unwinnable"), [t("result.new_deal"), "again"]);
    else if (verdict !== "lost") say(t(verdict === "off" ? "solo.coach_off" : "solo.cannot_tell"));
    else if (won === null) say(t("solo.lost_somewhere"), [t("table.restart"), 0]);
    else say(t("solo.lost", { n: back }), [t("solo.go_back", { n: back }), won]);
  } catch (error) {
    say(whyNoHelp(error));
  }
  const answer = await closed;
  if (/^\d+$/.test(answer) && isCurrent() && game.position === position) game.goBackTo(Number(answer));
  return answer === "again";
}

/** It stays queued if the wait ends first. @param {Outlook} outlook @param {Promise<unknown>} closed @returns {Promise<Outlook>} */
async function settled(outlook, closed) {
  if (outlook.verdict !== "queued") return outlook;
  let unfollow = () => {};
  const answer = await new Promise((resolve) => {
    const giveUp = () => resolve(outlook);
    unfollow = follow(`outlook:${outlook.id}`, (latest) => latest.verdict === "queued" || resolve(latest), giveUp);
    setTimeout(giveUp, PATIENCE_MS);
    closed.then(giveUp);
  });
  unfollow();
  return answer;
}
