/** What a screen reader is told. */

import { h } from "./dom.js";

const MOST_LINES = 5;
/** After this a line has been queued, and would only be in the way of someone who reads the page. */
const LINE_LIFE_MS = 8000;

/** A page that is only looked at has none. */
const log = document.getElementById("announcer");

/** @param {string} text */
export function announce(text) {
  if (!log || !text) return;
  const line = log.appendChild(h("p", {}, text));
  setTimeout(() => line.remove(), LINE_LIFE_MS);
  if (log.children.length > MOST_LINES) log.firstChild?.remove();
}

/**
 * A reader speaks only the changes to a status that it already knows, and hears nothing from behind a dialog. So a
 * status that appears with its words is announced, and the log follows the dialog that is open.
 */
export function speakWhatAppears() {
  new MutationObserver((changes) => {
    const host = [...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body;
    if (log && log.parentNode !== host) {
      log.replaceChildren();
      host.append(log);
    }
    const shown = changes.flatMap(({ target, addedNodes, attributeName, oldValue }) =>
      attributeName === "hidden" && oldValue !== null ? [target] : [...addedNodes],
    );
    const statuses = shown.flatMap((node) =>
      node instanceof HTMLElement ? [node, ...node.querySelectorAll("[role=status]")] : [],
    );
    for (const status of new Set(statuses)) {
      if (
        status instanceof HTMLElement &&
        status.matches("[role=status]:not(#toast)") &&
        status.getClientRects().length
      )
        announce(status.textContent?.trim() ?? "");
    }
  }).observe(document.body, {
    subtree: true,
    childList: true,
    attributeFilter: ["hidden", "open"],
    attributeOldValue: true,
  });
}
