import "../site/shell.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { askFor, faultLine, sendShowingFault } from "../site/asking.js";
import { boot } from "../site/boot.js";
import { byId, fill, h } from "../site/dom.js";
import { attempt, closeButton, confirmed, showDialog, toast } from "../site/notices.js";
import { me } from "../site/player.js";
import { copyBox } from "../site/sharing.js";
import { dateText, t } from "../site/text.js";

/** @import { Player } from "../net/protocol.js" */

/** @typedef {{ player: Player, tokens: { id: string, created_at: string }[] }} Bot */

const goHome = () => location.assign("/");

/** @param {string} id @param {string} method @param {string} path @param {(form: HTMLFormElement) => void} then */
function sendOnSubmit(id, method, path, then) {
  const form = document.getElementById(id);
  if (!(form instanceof HTMLFormElement)) return;
  const fault = faultLine();
  form.querySelector(":scope > :last-child")?.before(fault);
  const send = () => request(method, path, Object.fromEntries(new FormData(form))).then(() => then(form));
  form.onsubmit = attempt(() => sendShowingFault(fault, send));
}

/** @param {string} method @param {string} path Under /api/me. @param {object} [body] */
async function change(method, path, body) {
  const { token } = await request(method, `/api/me/${path}`, body);
  show(await request("GET", "/api/me"));
  if (token)
    showDialog(
      t("account.token"),
      h("p", {}, t("account.token_means")),
      copyBox(token, t("account.token")),
      closeButton(),
    );
}

/** @param {string} text @param {string} method @param {string} path */
const button = (text, method, path) => h("button", { onclick: attempt(() => change(method, path)) }, text);

/** @param {string} path */
async function askToRevoke(path) {
  if (await confirmed(t("account.token"), t("account.revoke_means"), t("account.revoke"))) await change("DELETE", path);
}

/** @param {Bot} bot */
const botView = ({ player, tokens }) =>
  h(
    "div",
    { class: "tile stack" },
    h(
      "div",
      { class: "row apart" },
      linkedName(player),
      button(t("account.new_token"), "POST", `bots/${player.id}/tokens`),
    ),
    tokens.map(({ id, created_at }) =>
      h(
        "div",
        { class: "row apart" },
        h("span", {}, h("code", {}, id), " ", dateText(created_at)),
        h("button", { onclick: attempt(() => askToRevoke(`bots/${player.id}/tokens/${id}`)) }, t("account.revoke")),
      ),
    ),
  );

/** @param {{ bots: Bot[], blocked: Player[] }} own */
function show({ bots, blocked }) {
  const addBot = () =>
    askFor(t("account.add_bot"), t("site.name"), { required: true, maxlength: 40 }, t("site.save"), (name) =>
      change("POST", "bots", { name }),
    );
  if (me?.account) {
    const adding = h("div", { class: "row" }, h("button", { onclick: addBot }, t("account.add_bot")));
    fill(
      byId("bots"),
      h("h2", {}, t("account.bots")),
      h("p", { class: "muted" }, t("account.bots_means")),
      bots.map(botView),
      adding,
    );
  }
  const row = (/** @type {Player} */ player) =>
    h("div", { class: "row apart" }, linkedName(player), button(t("ladder.unblock"), "DELETE", `blocks/${player.id}`));
  byId("blocked").hidden = blocked.length === 0;
  fill(
    byId("blocked"),
    h("h2", {}, t("ladder.blocked")),
    h("p", { class: "muted" }, t("ladder.block_means")),
    blocked.map(row),
  );
}

async function askToErase() {
  const [title, means] = [t("account.delete"), t("account.delete_means")];
  const erase = (password = "") => request("POST", "/api/me/delete", { password }).then(goHome);
  const field = { type: "password", required: true, autocomplete: "current-password" };
  if (me?.account) askFor(title, t("account.password"), field, title, erase, means, "danger");
  else if (await confirmed(title, means, title)) await erase();
}

sendOnSubmit("sign-up", "POST", "/api/accounts", goHome);
sendOnSubmit("log-in", "POST", "/api/login", goHome);
sendOnSubmit("change-password", "PUT", "/api/me/password", (form) => {
  form.reset();
  toast(t("account.changed"));
});
if (boot.own) {
  show(boot.own);
  byId("erase").onclick = attempt(askToErase);
  if (me?.account) byId("log-out").onclick = attempt(() => request("POST", "/api/logout").then(goHome));
}
