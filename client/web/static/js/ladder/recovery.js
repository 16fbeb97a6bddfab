/** Showing a recovery code, and what a new password should prompt. */

import { request } from "../net/api.js";
import { t } from "../site/text.js";
import { showDialog } from "../site/ui/dialogs.js";
import { h } from "../site/ui/dom.js";
import { secretBox } from "../site/ui/sharing.js";

/** Resolves once the player has closed it. @param {string} name @param {string} code */
export function showRecoveryCode(name, code) {
  const file = new Blob([`${location.origin}\n${name}\n${t("login.code")}: ${code}\n`], { type: "text/plain" });
  const saving = { class: "button", href: URL.createObjectURL(file), download: "impatience-recovery-code.txt" };
  const closed = showDialog(
    t("login.your_code"),
    h("p", {}, t("login.code_means")),
    secretBox(code, t("login.code"), h("a", saving, t("login.download"))),
    h("div", { class: "row end" }, h("button", { class: "primary" }, t("login.saved"))),
  );
  // Escape would close it unread.
  document.body.lastElementChild?.addEventListener("keydown", (event) => {
    if (event instanceof KeyboardEvent && event.key === "Escape") event.preventDefault();
  });
  return closed;
}

/** Whoever knew the old password could have made tokens. Resolves to the account as it then is. */
export async function offerToRevokeBotTokens() {
  /** @type {import("../net/wire.d.ts").Me} */
  const own = await request("GET", "/api/me");
  const n = own.bots.flatMap((bot) => bot.tokens).length;
  const buttons = [
    h("button", { autofocus: true }, t("login.keep_tokens")),
    h("button", { class: "danger", value: "yes" }, t("login.revoke_tokens")),
  ];
  const question = [h("p", {}, t("login.tokens_survive", { n })), h("div", { class: "row end" }, buttons)];
  if (!n || (await showDialog(t("account.changed"), question)) !== "yes") return own;
  await request("DELETE", "/api/me/bot-tokens");
  return request("GET", "/api/me");
}
