/**
 * Web Push, for a player who turns it on in this browser. The server ends it with their login.
 * Optional: Notification, PushManager, PushSubscription, ServiceWorkerRegistration.pushManager.
 */

import { Refused, request } from "../../net/api.js";
import { me } from "../player.js";
import { explain, language, loadLaterPhrases, t } from "../text.js";
import { attempt, toast } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";
import { thisBrowser, thisTab } from "./storage.js";

/** The browser keeps whom it is on for, and a tab what it has told the server. */
const PUSH = "push";
const AS_GUEST = " as a guest";

const isPossible = () => "PushManager" in window && "Notification" in window && "serviceWorker" in navigator;
const manager = async () => (await navigator.serviceWorker.ready).pushManager;
const whom = () => (me ? me.id + (me.account ? "" : AS_GUEST) : "");
const isOn = () => thisBrowser.get(PUSH) === whom();

async function turnOn() {
  const [{ key }, pushes] = await Promise.all([request("GET", "/api/push"), manager()]);
  const subscribe = () => pushes.subscribe({ userVisibleOnly: true, applicationServerKey: key });
  const subscription = await subscribe().catch(async (error) => {
    // The browser has one that was made for another key.
    if (error.name !== "InvalidStateError") throw error;
    await (await pushes.getSubscription())?.unsubscribe();
    return subscribe();
  });
  await request("PUT", "/api/me/push", subscription.toJSON());
  thisBrowser.set(PUSH, whom());
  thisTab.set(PUSH, whom() + language);
}

async function forget() {
  thisBrowser.set(PUSH, null);
  await (await (await manager()).getSubscription())?.unsubscribe();
}

/** A subscription, a login and a language can each change, so a tab tells the server once. */
export async function keepPushTrue() {
  const chosenBy = thisBrowser.get(PUSH) ?? "";
  const hasLoggedIn = chosenBy.endsWith(AS_GUEST) && me?.account;
  if (Notification.permission !== "granted" || !(chosenBy === whom() || hasLoggedIn)) await forget();
  else if (thisTab.get(PUSH) !== whom() + language) await turnOn();
}

/** Returns what to say about it. @param {boolean} isWanted */
async function choose(isWanted) {
  if (!isWanted) await request("DELETE", "/api/me/push").then(forget);
  else if ((await Notification.requestPermission()) === "granted") await turnOn();
  else return t("site.cannot_notify");
  return t(isWanted ? "push.is_on" : "push.means");
}

/** @param {unknown} error */
const whyNot = (error) =>
  error instanceof Refused && error.code !== "bad_address" ? explain(error.code) : t("push.unavailable");

/** A button for someone who is about to close the site and wait, unless it is on or the browser lacks it. @param {() => void} changed */
export function pushOffer(changed) {
  if (!isPossible() || isOn()) return null;
  const onclick = attempt(async () => {
    toast(await choose(true).catch(whyNot));
    changed();
  });
  return h("button", { "data-key": "push.title", onclick }, t("push.title"));
}

/** @param {HTMLElement} place */
export async function showPushSwitch(place) {
  await loadLaterPhrases();
  const box = h("input", { type: "checkbox", disabled: !isPossible() });
  const note = h("small", { class: "muted", role: "status" }, t(isPossible() ? "push.means" : "push.unavailable"));
  let choosing = Promise.resolve();
  box.checked = isOn();
  box.onchange = (event) => {
    // The other settings are cookies.
    event.stopPropagation();
    const isWanted = box.checked;
    choosing = choosing.then(async () => {
      note.textContent = await choose(isWanted).catch(whyNot);
      box.checked = isOn();
    });
  };
  place.replaceChildren(h("label", { class: "tick" }, box, t("push.title")), note);
  place.hidden = !me;
}
