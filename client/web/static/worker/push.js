/** The service worker's part in Web Push. Safari ends a subscription whose pushes show nothing, so each one shows. */

/** One that takes over another's tag makes no sound. That is right only for a hidden tab's word of the same news. */
async function showPush({ title, body, path }) {
  for (const earlier of await registration.getNotifications({ tag: path })) {
    if (earlier.title !== title) earlier.close();
  }
  await registration.showNotification(title, { body, tag: path, icon: "/icons/192.png", data: { path } });
}

addEventListener("push", (event) => event.waitUntil(showPush(event.data.json())));
