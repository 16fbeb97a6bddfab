/** What every page has: the settings, the language switch and the player's name. */

import { listenForCalls } from "../tournament/call.js";
import { byId } from "./dom.js";
import { attempt } from "./notices.js";
import { askForName } from "./player.js";

const ONE_YEAR_S = 365 * 24 * 3600;

/** Settings are cookies, so that a page arrives in the right language and colours. @param {string} name @param {string} value */
export function choose(name, value) {
  // biome-ignore lint/suspicious/noDocumentCookie: the cookie store is withheld over plain HTTP.
  document.cookie = `impatience_${name}=${value}; path=/; max-age=${ONE_YEAR_S}; samesite=lax`;
  document.documentElement.dataset[name] = value;
  for (const input of byId("settings").querySelectorAll("input")) {
    if (input.name === name) input.checked = input.value === value;
  }
  if (name === "language") location.reload();
}

byId("settings").onchange = ({ target }) => {
  if (target instanceof HTMLInputElement) choose(target.name, target.value);
};

/** @param {string} selector @param {(event: Event, button: HTMLElement) => unknown} act */
function onPress(selector, act) {
  for (const button of document.querySelectorAll(selector)) {
    button.addEventListener("click", (event) => act(event, /** @type {HTMLElement} */ (button)));
  }
}

onPress("[data-opens]", (_, button) => /** @type {HTMLDialogElement} */ (byId(button.dataset.opens ?? "")).showModal());
onPress("[data-closes]", (_, button) => button.closest("dialog")?.close());
onPress("button[data-language]", (_, button) => choose("language", button.dataset.language ?? ""));
onPress("[data-renames]", attempt(askForName));

listenForCalls();

// A page that comes back from the browser's cache has closed sockets and old news.
addEventListener("pageshow", (event) => event.persisted && location.reload());
