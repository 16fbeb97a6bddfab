import { Refused } from "../../net/api.js";
import { explain, t } from "../text.js";
import { attempt, showDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";

/** @import { Child } from "./dom.js" */

export const faultLine = () => h("p", { class: "fault bad", role: "alert" });

/**
 * Send a form. A refusal stays in it, where a phone's keyboard can't hide it as it would a toast.
 * @param {HTMLElement} fault @param {() => Promise<unknown>} send
 */
export async function sendShowingFault(fault, send) {
  fill(fault);
  try {
    await send();
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const isNameless = error.code === "wrong_password" && !fault.closest("form")?.elements.namedItem("name");
    fill(fault, isNameless ? t("account.wrong_password") : explain(error.code));
    fault.scrollIntoView({ block: "nearest" });
  }
}

/**
 * A dialog with one field. It stays open if the server refuses what was typed.
 * @param {string} title @param {string} label @param {Record<string, string | number | boolean>} attributes
 * @param {string} yes @param {(typed: string) => Promise<unknown>} act @param {Child} [explanation]
 * @param {"primary" | "danger"} kind
 */
export function askFor(title, label, attributes, yes, act, explanation, kind = "primary") {
  const fault = faultLine();
  const field = h("input", attributes);
  const close = () => field.closest("dialog")?.close();
  const submit = attempt(async () => {
    if (!field.reportValidity()) return;
    await sendShowingFault(fault, () => act(field.value).then(close));
  });
  const buttons = [
    h("button", { type: "button", onclick: close }, t("site.cancel")),
    h("button", { class: kind, onclick: submit }, yes),
  ];
  showDialog(
    title,
    explanation && h("p", {}, explanation),
    h("label", {}, label, field),
    fault,
    h("div", { class: "row end" }, buttons),
  );
  field.select();
}
