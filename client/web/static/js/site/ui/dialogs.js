/** Telling the player things, and asking them. */

import { changesMade, Refused } from "../../net/api.js";
import { leaving } from "../navigation/leaving.js";
import { explain, t } from "../text.js";
import { afterPaint, byId, h } from "./dom.js";
import { DOUBLE_TAP_MS } from "./taps.js";

export { announce } from "./speech.js";

/** @import { Child } from "./dom.js" */

let toastTimer = 0;

/** @param {string} text */
export function toast(text) {
  const element = byId("toast");
  // An open dialog covers all that is outside it.
  (document.querySelector("dialog[open]") ?? document.body).append(element);
  element.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => element.replaceChildren(), 2000 + 40 * text.length);
}

/**
 * A handler for a press that goes to the server: a refusal is shown. A second press is ignored while the first is
 * under way or leads to another page, and if it follows a change as quickly as in a double tap.
 * @template {Event} Press
 * @param {(event: Press) => Promise<unknown>} act
 */
export function attempt(act) {
  return async (/** @type {Press} */ event) => {
    event.preventDefault();
    const control = /** @type {Element} */ (event.currentTarget);
    if (control.hasAttribute("aria-busy")) return;
    control.setAttribute("aria-busy", "true");
    const [changesBefore, doubleTap] = [changesMade, new Promise((resolve) => setTimeout(resolve, DOUBLE_TAP_MS))];
    try {
      await act(event);
      await Promise.all([leaving, changesMade > changesBefore && doubleTap]);
    } catch (error) {
      showRefusal(error);
    } finally {
      control.removeAttribute("aria-busy");
    }
  };
}

/** @param {unknown} error */
export function showRefusal(error) {
  if (!(error instanceof Refused)) throw error;
  toast(explain(error.code));
}

/** Resolves to the value of the button that closed it. @param {string} title @param {Child[]} content */
export function showDialog(title, ...content) {
  const form = h("form", { method: "dialog", class: "stack" }, h("h2", {}, title), ...content);
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      document.body.append(byId("toast"));
      dialog.remove();
      resolve(dialog.returnValue);
    };
  });
}

/**
 * @param {string} title @param {string} consequence @param {string} yes @param {Child} details
 * @param {() => void} [actFirst] It is painted before the dialog closes, which restyles the whole page.
 */
export async function confirmed(title, consequence, yes, details = null, actFirst = undefined) {
  const onclick = (/** @type {Event} */ event) => {
    const dialog = /** @type {Element} */ (event.currentTarget).closest("dialog");
    event.preventDefault();
    if (!dialog || dialog.classList.contains("answered")) return;
    dialog.classList.add("answered");
    actFirst?.();
    afterPaint(() => dialog.close("yes"));
  };
  const buttons = [
    h("button", { autofocus: true }, t("site.cancel")),
    h("button", { class: "danger", value: "yes", onclick: actFirst && onclick }, yes),
  ];
  const content = [h("p", {}, consequence), details, h("div", { class: "row end" }, buttons)];
  return (await showDialog(title, ...content)) === "yes";
}

export const closeButton = () => h("div", { class: "row end" }, h("button", {}, t("site.close")));
