/** What every page has: the settings, the language switch and the player's name. */

import "./ui/taps.js";
import { request } from "../net/api.js";
import { boot } from "./boot.js";
import { isOfflineCopy, startWorker } from "./device/offline.js";
import { thisBrowser } from "./device/storage.js";
import { followTextSize } from "./device/text_size.js";
import { openInbox } from "./inbox/inbox.js";
import { load } from "./loading.js";
import { followLogin } from "./login.js";
import { askForName, me } from "./player.js";
import { attempt } from "./ui/dialogs.js";
import { byId } from "./ui/dom.js";
import { speakWhatAppears } from "./ui/speech.js";

const ONE_YEAR_S = 365 * 24 * 3600;
const LONGEST_RENAMING_MS = 3000;

/** @param {string} name @param {string} value */
function setCookie(name, value, lifeS = ONE_YEAR_S) {
  // biome-ignore lint/suspicious/noDocumentCookie: the cookie store is withheld over plain HTTP.
  document.cookie = `impatience_${name}=${value}; path=/; max-age=${lifeS}; samesite=lax`;
}

/** @returns {Record<string, string>} */
const unsaved = () =>
  Object.fromEntries([...document.cookie.matchAll(/impatience_unsaved_(\w+)=([^;]*)/g)].map((found) => found.slice(1)));

let saving = Promise.resolve();

/** An account's choice waits in a cookie of its own until the server has it, so a failure only delays it. */
function save() {
  saving = saving.then(async () => {
    const chosen = unsaved();
    if (!me?.account || Object.keys(chosen).length === 0) return;
    if (!(await request("PATCH", "/api/me/preferences", { chosen }).catch(() => null))) return;
    for (const name in chosen) if (unsaved()[name] === chosen[name]) setCookie(`unsaved_${name}`, "", 0);
  });
}

/** @param {string} name @param {string} value */
function apply(name, value) {
  document.documentElement.dataset[name] = value;
  for (const input of byId("settings").querySelectorAll("input")) {
    if (input.name === name) input.checked = input.value === value;
  }
}

/** Settings are cookies, so that a page arrives in the right language and colours. @param {string} name @param {string} value */
export function choose(name, value) {
  setCookie(name, value);
  if (me?.account) setCookie(`unsaved_${name}`, value);
  apply(name, value);
  if (name === "language") return void switchLanguage(value);
  if (name === "variant") {
    for (const link of document.querySelectorAll("[data-of-game]")) {
      link.setAttribute("href", `/${link.getAttribute("data-of-game")}/${value}`);
    }
  }
  dispatchEvent(new Event("chosen"));
  save();
}

/** A made-up name goes along. @param {string} language */
async function switchLanguage(language) {
  if (me && !me.account) {
    const renamed = request("PUT", "/api/me/name/language", { language }).catch(() => {});
    await Promise.race([renamed, new Promise((resolve) => setTimeout(resolve, LONGEST_RENAMING_MS))]);
  }
  location.reload();
}

byId("settings").onchange = ({ target }) => {
  if (target instanceof HTMLInputElement) choose(target.name, target.value);
};

/** @param {string} selector @param {(event: Event, button: HTMLElement) => unknown} act */
function onPress(selector, act) {
  document.addEventListener("click", (event) => {
    const button = event.target instanceof Element && event.target.closest(selector);
    if (button instanceof HTMLElement) act(event, button);
  });
}

onPress("[data-opens]", (_, button) => /** @type {HTMLDialogElement} */ (byId(button.dataset.opens ?? "")).showModal());
const loadPush = () => load(import.meta.resolve("./device/push.js"));
onPress("[data-opens=settings]", async () => (await loadPush()).showPushSwitch(byId("push")));
onPress("[data-closes]", (_, button) => button.closest("dialog")?.close());
onPress("button[data-language]", (_, button) => choose("language", button.dataset.language ?? ""));
for (const button of document.querySelectorAll("[data-renames]")) button.addEventListener("click", attempt(askForName));

if (!boot.overlay) {
  followTextSize();
  speakWhatAppears();
  followLogin();
  openInbox();
  if (thisBrowser.get("push")) loadPush().then(({ keepPushTrue }) => keepPushTrue().catch(() => {}));
}
// The home page lists every game itself.
if (me && !boot.race && !boot.overlay && !("under_way" in boot)) {
  load(import.meta.resolve("./navigation/under_way.js")).then(({ remindOfRooms }) => remindOfRooms());
}
save();
addEventListener("online", save);

if (isOfflineCopy) {
  // The copy was made with the settings of that day.
  const prefix = me?.account ? "unsaved_" : "(?!unsaved_)";
  for (const [, name, value] of document.cookie.matchAll(new RegExp(`impatience_${prefix}(\\w+)=([^;]*)`, "g"))) {
    if (name in document.documentElement.dataset) apply(name, value);
  }
}
startWorker();

// A page that comes back from the browser's cache has closed sockets and old news.
addEventListener("pageshow", (event) => event.persisted && location.reload());
