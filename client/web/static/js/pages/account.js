import "../site/shell.js";
import { offerToRevokeBotTokens, showRecoveryCode } from "../ladder/recovery.js";
import { request } from "../net/api.js";
import { linkedName } from "../race/names.js";
import { boot } from "../site/boot.js";
import { leaveFor } from "../site/navigation/leaving.js";
import { me } from "../site/player.js";
import { dateText, t } from "../site/text.js";
import { attempt, closeButton, confirmed, showDialog, showRefusal, toast } from "../site/ui/dialogs.js";
import { byId, fill, h } from "../site/ui/dom.js";
import { askFor, faultLine, sendShowingFault } from "../site/ui/forms.js";
import { secretBox } from "../site/ui/sharing.js";
import { forgetLogin, forgetPlayer } from "../solo/forgetting.js";

/** @import { Me, OwnBot, Player } from "../net/wire.d.ts" */

const goHome = () => leaveFor("/");
/** A tournament's page may have sent the player here to log in. */
const event = new URLSearchParams(location.search).get("event");
const goOn = () => leaveFor(event ? `/tournament/${encodeURIComponent(event)}` : "/");

/** @param {string} id @param {string} method @param {string} path @param {(answer: any) => unknown} then */
function sendOnSubmit(id, method, path, then) {
  const form = document.getElementById(id);
  if (!(form instanceof HTMLFormElement)) return;
  const fault = faultLine();
  form.querySelector(":scope > :last-child")?.before(fault);
  const send = async () => {
    const fields = new FormData(form);
    // A guest with no races gets no tick, but may have follows and blocks.
    const joins = fields.has("join_guest") || !form.elements.namedItem("join_guest");
    const answer = await request(method, path, { ...Object.fromEntries(fields), join_guest: joins }).catch((error) => {
      // The page then says so, and offers them their data.
      if (id === "log-in" && error.code === "banned") location.reload();
      throw error;
    });
    form.reset();
    await then(answer);
  };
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
      secretBox(token, t("account.token")),
      closeButton(),
    );
}

/** @param {string} text @param {string} method @param {string} path */
const button = (text, method, path) => h("button", { onclick: attempt(() => change(method, path)) }, text);

/** @param {string} path */
async function askToRevoke(path) {
  if (await confirmed(t("account.token"), t("account.revoke_means"), t("account.revoke"))) await change("DELETE", path);
}

/** @param {OwnBot} bot */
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

function askForNewCode() {
  const field = { type: "password", required: true, autocomplete: "current-password" };
  const renew = async (/** @type {string} */ password) => {
    const { recovery_code } = await request("POST", "/api/me/recovery-code", { password });
    showRecoveryCode(me?.name ?? "", recovery_code)
      .then(() => request("GET", "/api/me"))
      .then(show, showRefusal);
  };
  askFor(t("login.code"), t("account.password"), field, t("login.make_code"), renew);
}

/** @param {Me} own */
function showRecovery({ has_recovery_code: hasCode }) {
  fill(
    byId("recovery"),
    h("h2", {}, t("login.code")),
    h("p", { class: hasCode ? "muted" : "notice" }, t(hasCode ? "login.has_code" : "memo.no_recovery_code")),
    h(
      "div",
      { class: "row" },
      h(
        "button",
        { class: !hasCode && "primary", onclick: askForNewCode },
        t(hasCode ? "login.new_code" : "login.make_code"),
      ),
    ),
  );
}

/** The form for a forgotten password takes the place of the other two. */
function showWayIn() {
  const isRecovering = location.hash === "#recover";
  byId("ways-in").hidden = isRecovering;
  byId("recovering").hidden = !isRecovering;
  if (!isRecovering) return;
  const [name, code] = byId("recovering").querySelectorAll("input");
  name.value ||= byId("log-in").querySelector("input")?.value ?? "";
  scrollTo(0, 0);
  (name.value ? code : name).focus();
}

/** @param {Me} own */
function show(own) {
  const { bots, blocked } = own;
  const addBot = () =>
    askFor(t("account.add_bot"), t("site.name"), { required: true, maxlength: 40 }, t("site.save"), (name) =>
      change("POST", "bots", { name }),
    );
  if (me?.account) {
    showRecovery(own);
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
  const erase = (password = "") => request("POST", "/api/me/delete", { password }).then(forgetPlayer).then(goHome);
  const field = { type: "password", required: true, autocomplete: "current-password" };
  if ((me ?? boot.banned)?.account) askFor(title, t("account.password"), field, title, erase, means, "danger");
  else if (await confirmed(title, means, title)) await erase();
}

sendOnSubmit("sign-up", "POST", "/api/accounts", ({ name, recovery_code }) =>
  showRecoveryCode(name, recovery_code).then(goHome),
);
sendOnSubmit("log-in", "POST", "/api/login", goOn);
sendOnSubmit("recovering", "POST", "/api/recover", ({ name, recovery_code }) =>
  showRecoveryCode(name, recovery_code).then(offerToRevokeBotTokens).then(goOn),
);
sendOnSubmit("change-password", "PUT", "/api/me/password", async () => {
  show(await offerToRevokeBotTokens());
  toast(t("account.changed"));
});
if (!me?.account) {
  addEventListener("hashchange", showWayIn);
  showWayIn();
}
if (boot.own || boot.banned) byId("erase").onclick = attempt(askToErase);
if (boot.own) {
  show(boot.own);
  if (me?.account)
    byId("log-out").onclick = attempt(() => request("POST", "/api/logout").then(forgetLogin).then(goHome));
}
