import { h } from "./dom.js";
import { attempt, showDialog } from "./notices.js";
import { t } from "./text.js";

/** @import { Child } from "./dom.js" */

/**
 * A dialog with one field. It stays open if the server refuses what was typed.
 * @param {string} title @param {string} label @param {Record<string, string | number | boolean>} attributes
 * @param {string} yes @param {(typed: string) => Promise<unknown>} act @param {Child} [explanation]
 */
export function askFor(title, label, attributes, yes, act, explanation) {
  const field = h("input", attributes);
  const close = () => field.closest("dialog")?.close();
  const submit = attempt(async () => {
    if (!field.reportValidity()) return;
    await act(field.value);
    close();
  });
  const buttons = [
    h("button", { type: "button", onclick: close }, t("site.cancel")),
    h("button", { class: "primary", onclick: submit }, yes),
  ];
  showDialog(
    title,
    explanation && h("p", {}, explanation),
    h("label", {}, label, field),
    h("div", { class: "row end" }, buttons),
  );
  field.select();
}
