/** The challenges from and to the player, at the foot of whatever page they are on. */

import { Refused, request } from "../../net/api.js";
import { isAgainstTheClock } from "../../net/kinds.js";
import { boot } from "../boot.js";
import { keepAwake } from "../device/awake.js";
import { notify } from "../device/notifications.js";
import { sound } from "../device/sound.js";
import { thisTab } from "../device/storage.js";
import { whenReplaced } from "../navigation/in_place.js";
import { goToRace } from "../navigation/to_race.js";
import { t } from "../text.js";
import { msUntil, timeLeft } from "../time.js";
import { attempt, toast } from "../ui/dialogs.js";
import { fill, h } from "../ui/dom.js";

/** @import { Challenge, Race } from "../../net/wire.d.ts" */
/** @typedef {(raceId: string, race: Race) => void} Call */

/** If the news of its expiry hasn't come by then, the connection is down. */
const OVERDUE_MS = 5000;
const RETRY_MS = 2000;

/** Those that are open, and those of the player's own whose end they have yet to dismiss. @type {Map<string, Challenge>} */
const shown = new Map();
/** @type {Set<string>} */
const ended = new Set();
let player = "";

// A race with something at stake isn't interrupted: the bar waits for its result.
const isAlone = () => boot.is_solo || (boot.race && isAgainstTheClock(boot.race));
const bar = h("div", { id: "challenges", role: "status" });
document.body.append(bar);

const isAtTable = () => document.body.dataset.view === "table" && !document.body.classList.contains("done-playing");

/** @param {Challenge} challenge @param {string} playerId @param {Call} call */
export function takeChallenge(challenge, playerId, call) {
  player = playerId;
  const { id, status } = challenge;
  const wasShown = shown.get(id)?.status === "open";
  if (status === "open") {
    // The answer to the request that made it may come after the news of its end.
    if (ended.has(id)) return;
    shown.set(id, challenge);
    if (!wasShown) announce(challenge);
  } else if (!ended.has(id)) {
    ended.add(id);
    shown.delete(id);
    const isFromThisTab = thisTab.get(`challenged:${id}`) !== null;
    thisTab.set(`challenged:${id}`, null);
    if (challenge.race) joinRace(challenge.race, isFromThisTab, call);
    else if (wasShown || isFromThisTab) tellOfEnd(challenge);
  }
  draw();
}

/** @param {Challenge} challenge */
function announce({ id, from, variant, ends_at }) {
  setTimeout(() => shown.get(id)?.status === "open" && dismiss(id), msUntil(ends_at) + OVERDUE_MS);
  if (from.id === player || thisTab.get(`heard:${id}`) || (isAtTable() && !isAlone())) return;
  thisTab.set(`heard:${id}`, "yes");
  sound("call");
  const text = t("challenge.from", { name: from.name });
  notify(text, t(`variant.${variant}`), `/player/${from.id}`);
  // A dialog covers the bar.
  if (document.querySelector("dialog[open]")) toast(text);
}

/** @param {Challenge} challenge */
function tellOfEnd(challenge) {
  const isWithdrawn = challenge.status === "withdrawn";
  if (challenge.from.id === player && !isWithdrawn) shown.set(challenge.id, challenge);
  if (challenge.to.id === player && isWithdrawn && !isAtTable()) {
    toast(t("challenge.withdrawn", { name: challenge.from.name }));
  }
}

/**
 * The tab that asked for the race goes there, unless its reader is away or busy. Any other tab shows a call.
 * @param {string} raceId @param {boolean} isFromThisTab @param {Call} call
 */
async function joinRace(raceId, isFromThisTab, call) {
  /** @type {Race | null} */
  const race = await request("GET", `/api/races/${raceId}`).catch(() => null);
  if (!race) return void setTimeout(joinRace, RETRY_MS, raceId, isFromThisTab, call);
  if (race.status !== "waiting" || raceId === boot.race?.id) return;
  if (isFromThisTab && !document.hidden && !isAtTable()) goToRace(raceId, "ready");
  else call(raceId, race);
}

/** @param {string} id */
function dismiss(id) {
  shown.delete(id);
  draw();
}

/** @param {string} id @param {string} method @param {string} path */
async function answer(id, method, path) {
  try {
    const race = await request(method, `/api/challenges/${id}${path}`);
    if (race.id) goToRace(race.id, "ready");
    dismiss(id);
  } catch (error) {
    if (error instanceof Refused && ["challenge_over", "not_found"].includes(error.code)) dismiss(id);
    throw error instanceof Refused && error.code === "not_found" ? new Refused("challenge_over") : error;
  }
}

/** @param {Challenge} challenge */
function row({ id, from, to, variant, rated, rematch_of, status, ends_at, away }) {
  const isOwn = from.id === player;
  const other = isOwn ? to : from;
  const kind = status === "open" ? `${isOwn ? "to" : "from"}${rematch_of ? "_rematch" : ""}` : status;
  const [before, after] = t(`challenge.${kind}`, { name: "\0" }).split("\0");
  const label = other.bot ? t("site.bot") : !other.account && t("challenge.guest");
  const name = h("a", { href: `/player/${other.id}` }, h("bdi", {}, other.name));
  const terms = `${t(`variant.${variant}`)} · ${t(rated ? "account.rated" : "ladder.unrated")} · ${t("challenge.time_left")}\u00a0`;
  const button = (/** @type {string} */ text, /** @type {string} */ method, path = "", style = "") =>
    h("button", { class: style, onclick: attempt(() => answer(id, method, path)) }, text);
  let buttons = [h("button", { onclick: () => dismiss(id) }, t("site.close"))];
  if (status === "open" && isOwn) buttons = [button(t("challenge.withdraw"), "DELETE")];
  else if (status === "open") {
    buttons = [
      button(t("challenge.decline"), "POST", "/decline"),
      button(t("challenge.accept"), "POST", "/accept", "gold"),
    ];
  }
  return h(
    "div",
    { class: `row${isOwn ? " own" : ""}`, "data-key": `${id} ${status}` },
    h(
      "p",
      {},
      h("strong", {}, before, name, label && ` (${label})`, after),
      status === "open" && h("small", {}, terms, timeLeft(ends_at)),
      away.includes(other.id) && h("small", {}, t(isOwn ? "challenge.to_away" : "challenge.from_away")),
    ),
    h("div", { class: "row" }, buttons),
  );
}

function draw() {
  const isWaiting = [...shown.values()].some(({ from, status }) => from.id === player && status === "open");
  keepAwake("challenge", isWaiting);
  bar.classList.toggle("after-play", !isAlone());
  fill(bar, [...shown.values()].map(row));
}

whenReplaced(draw);
