/**
 * Telling a player whose tab is hidden that someone is waiting for them. A browser may have no notifications.
 * Optional: Notification, ServiceWorkerRegistration.showNotification, ServiceWorkerRegistration.getNotifications.
 */

import { t } from "../text.js";
import { toast } from "../ui/dialogs.js";
import { h } from "../ui/dom.js";

const permission = () =>
  "Notification" in window && "serviceWorker" in navigator ? Notification.permission : "denied";

/** Android lets only a service worker raise a notification. */
const worker = async () => (permission() === "granted" ? navigator.serviceWorker.getRegistration() : undefined);

/**
 * Does nothing unless the tab is hidden and the player has allowed it. Await it before leaving the page.
 * @param {string} title @param {string} body
 * @param {string} path What it is about, which opens if the tab is gone. A path has one notification at a time.
 */
export async function notify(title, body, path) {
  if (!document.hidden) return;
  const options = { body, tag: path, icon: "/icons/192.png", data: { path, from: location.href } };
  await worker()
    .then(async (registration) => {
      // One that replaces another makes no sound. That suits only the same news from a second tab.
      const [earlier] = (await registration?.getNotifications({ tag: path })) ?? [];
      const renotify = Boolean(earlier) && earlier.title !== title;
      // Only Chromium knows `renotify`.
      if (renotify) earlier.close();
      await registration?.showNotification(title, Object.assign(options, { renotify }));
    })
    .catch(() => {});
}

/** A button for someone who is waiting, until they have answered the browser's question. */
export const notificationOffer = () =>
  permission() === "default" && h("button", { type: "button", class: "notify", onclick: ask }, t("site.notify_me"));

async function ask() {
  const answer = await Notification.requestPermission();
  if (answer === "default") return;
  for (const button of document.querySelectorAll("button.notify")) button.remove();
  toast(t(answer === "granted" ? "site.will_notify" : "site.cannot_notify"));
}

async function clear() {
  if (document.hidden) return;
  for (const notification of (await (await worker())?.getNotifications()) ?? []) notification.close();
}

document.addEventListener("visibilitychange", () => clear().catch(() => {}));
