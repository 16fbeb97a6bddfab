"""Which notifications replace an earlier one in silence."""

from tests.rig.javascript import evaluate

# As in a browser, a notification sounds only if none with its tag is showing.
SOUNDED = """async (scripts, titles) => {
    const [showing, sounded] = [new Map(), []];
    const registration = {
        getNotifications: async ({ tag }) => (showing.has(tag) ? [showing.get(tag)] : []),
        async showNotification(title, { tag }) {
            if (!showing.has(tag)) sounded.push(title);
            showing.set(tag, { title, close: () => showing.delete(tag) });
        },
    };
    Object.assign(document, { hidden: true, addEventListener() {} });
    Object.assign(globalThis, { Notification: { permission: "granted" }, location: {}, addEventListener() {} });
    const serviceWorker = { getRegistration: async () => registration };
    Object.defineProperty(globalThis, "navigator", { value: { serviceWorker } });
    const { notify } = await import(`${scripts}/site/device/notifications.js`);
    for (const title of titles) await notify(title, "", "/race/one");
    return sounded;
}"""


def test_the_start_sounds_after_other_news_of_its_race_but_once_for_all_tabs():
    assert evaluate(SOUNDED, ["Ann is waiting", "It starts", "It starts"]) == ["Ann is waiting", "It starts"]
