/** The key that starts the next race, once one's play is over. */

import { h } from "../site/ui/dom.js";
import { keyOf } from "../site/ui/keys.js";

/** In Backbone the same key chooses a pile, and the race may end as it is pressed. */
const AFTER_PLAY_MS = 1000;

/** The attributes of the control that the key presses. */
export const NEXT = { "aria-keyshortcuts": "N" };
export const nextKey = () => h("kbd", { class: "shortcut", "aria-hidden": "true" }, "N");

let playedAt = -Infinity;

/** @param {KeyboardEvent} event */
function pressNext(event) {
  const controls = document.querySelectorAll("[aria-keyshortcuts=N]");
  const next = /** @type {HTMLElement[]} */ ([...controls]).find((control) => control.offsetParent);
  if (document.querySelector("dialog[open], :is(input, select, textarea):focus")) return;
  if (!next) playedAt = event.timeStamp;
  const isPlain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
  if (!next || keyOf(event) !== "KeyN" || !isPlain || event.timeStamp - playedAt < AFTER_PLAY_MS) return;
  event.stopImmediatePropagation();
  next.click();
}

addEventListener("keydown", pressNext, true);
