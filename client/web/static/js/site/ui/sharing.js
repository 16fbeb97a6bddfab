import { t } from "../text.js";
import { toast } from "./dialogs.js";
import { h, icon } from "./dom.js";

/** What fits in a line on the narrowest phone. */
const SECRET_COLUMNS = 20;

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

/** @typedef {import("./dom.js").Child} Child */

/** @param {string} text @param {string} label @param {Child[]} more */
export const copyBox = (text, label, ...more) => boxAround(h("input", { value: text, "aria-label": label }), more);

/** For what is shown only once, and may be copied by hand: all of it shows. @type {typeof copyBox} */
export const secretBox = (text, label, ...more) =>
  boxAround(h("textarea", { rows: Math.ceil(text.length / SECRET_COLUMNS), "aria-label": label }, text), more);

/** @param {HTMLInputElement | HTMLTextAreaElement} field @param {Child[]} more */
function boxAround(field, more) {
  field.readOnly = true;
  field.onclick = () => field.select();
  // Enter would close the dialog that the field is in.
  field.onkeydown = (event) => event.key !== "Enter";
  const copying = h("button", { type: "button", onclick: copy }, icon("copy"), t("site.copy"));
  return h("div", { class: "share row" }, field, copying, ...more);
}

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
