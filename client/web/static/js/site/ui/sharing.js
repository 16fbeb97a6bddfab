import { t } from "../text.js";
import { toast } from "./dialogs.js";
import { h, icon } from "./dom.js";

/** A link with the means to copy or share it. @param {string} path @param {string} label */
export function shareBox(path, label) {
  const url = location.origin + path;
  return copyBox(
    url,
    label,
    // Optional: Navigator.share.
    "share" in navigator &&
      h("button", { type: "button", onclick: () => navigator.share({ url }).catch(() => {}) }, t("site.share")),
  );
}

/** @param {string} text @param {string} label @param {import("./dom.js").Child[]} more */
export const copyBox = (text, label, ...more) =>
  h(
    "div",
    { class: "share row" },
    h("input", { readonly: true, value: text, "aria-label": label, onclick: (event) => event.target.select() }),
    h("button", { type: "button", onclick: copy }, icon("copy"), t("site.copy")),
    ...more,
  );

/** @param {Event} event */
const copy = (event) =>
  copyFrom(/** @type {HTMLInputElement} */ (/** @type {Element} */ (event.currentTarget).previousElementSibling));

/** For a text that the page doesn't show. @param {string} text */
export async function copyText(text) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement);
  const field = h("textarea", { class: "unseen", readonly: true, style: "position: fixed" }, text);
  document.body.append(field);
  await copyFrom(field);
  field.remove();
  focused?.focus();
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
async function copyFrom(field) {
  field.select();
  try {
    await navigator.clipboard.writeText(field.value);
    toast(t("site.copied"));
  } catch {
    // Over plain HTTP there is no navigator.clipboard.
    toast(t(document.execCommand("copy") ? "site.copied" : "site.copy_by_hand"));
  }
}
