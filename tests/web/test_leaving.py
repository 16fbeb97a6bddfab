"""People who step out of a room, walk away from a rematch, or leave games behind them."""

import os

from playwright.async_api import expect

from tests.rig.browser import PHONE
from tests.rig.wire import eventually

from .steps import invite, sit_down

SWITCH_APP = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""

SKIP_SECONDS = """(seconds) => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 1000 * seconds;
}"""

NOTE_ROOM_NEWS = """const Native = WebSocket;
window.WebSocket = class extends Native {
    constructor(...given) {
        super(...given);
        this.addEventListener("message", ({ data }) => setTimeout(() => {
            const text = typeof data === "string" ? data : new TextDecoder().decode(data);
            window.hasHeardOfRoom ||= text.includes("declined");
        }));
    }
};"""


async def look(person, name):
    if folder := os.environ.get("SCREENSHOTS"):
        await person.page.screenshot(path=f"{folder}/{name}.png")


async def test_a_host_who_goes_to_send_the_link_is_waited_for_and_led_back(chromium, wire, node, other_node):
    host, friend = await chromium.person(node, PHONE), await chromium.person(other_node, PHONE, locale="ru-RU")
    await host.become(await wire.guest(node, name="Ann"))
    await friend.become(await wire.guest(node, name="Боря"))
    race_id = await invite(host, "vegas")
    await host.press("I'm ready")
    await host.sees("Waiting for the others")
    await host.visit("/")
    await eventually(lambda: node.sql("SELECT FROM seats WHERE race_id = $1 AND away_since IS NOT NULL", race_id))
    await node.pass_time(race_id, 600)
    await host.sees("Your room is open")
    await look(host, "room-open")
    await friend.visit(f"/race/{race_id}")
    await friend.sees("Ждём хозяина комнаты: Ann")
    await friend.press("Занять место")
    await friend.sees("комната перейдёт к гостям через")
    await look(friend, "host-away")
    await host.visit("/rules/vegas")
    await host.sees("Waiting for you in the room")
    await look(host, "led-back")
    await host.page.get_by_role("link", name="Return to it").click()
    await host.press("I'm ready")
    await friend.sees("на старте")

    await host.page.evaluate(SWITCH_APP, True)
    await friend.sees("Ждём хозяина комнаты")
    await friend.press("На старт!")
    await friend.sees("Ждём остальных")
    assert (await wire.get(node, f"/api/races/{race_id}"))["status"] == "waiting"
    await host.page.evaluate(SWITCH_APP, False)
    await friend.sees("Приготовьтесь")


async def test_a_rematch_is_offered_only_while_the_asker_is_there(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    _, _, race_id, rival = await sit_down(wire, node, person, rivals=1)
    await rival.send("resign")
    await expect(person.page.locator(".standings .who").first).to_contain_text("won")
    room_id = (await wire.post(node, f"/api/races/{race_id}/rematch", rival.who))["id"]
    asker = await wire.seat(node, room_id, rival.who)
    await person.sees("wants a rematch")
    await asker.send("leave")
    await person.sees("so the rematch is off")
    await look(person, "offer-withdrawn")

    await person.press("Rematch")
    await person.sees("won't be playing the rematch")
    await person.sees("Close the room")
    await look(person, "declined")
    await person.press("New rival")
    await person.sees("Looking for a rival")


async def test_the_asker_of_a_rematch_hears_of_a_refusal_and_of_a_rival_who_has_gone(chromium, wire, node):
    asker, other = await chromium.person(node, PHONE, locale="ru-RU"), await chromium.person(node, PHONE)
    _, _, race_id, unwilling, gone = await sit_down(wire, node, asker, rivals=2)
    for rival in (unwilling, gone):
        await rival.send("resign")
        await rival.until("done")
        await rival.connection.close()
    await other.become(unwilling.who)
    await asker.sees("Вы победили")
    await other.visit(f"/race/{race_id}")
    await asker.press("Реванш")
    await other.sees("wants a rematch")
    await look(other, "offer")
    await asker.sees("ждём ответа")
    await look(asker, "asked")
    await asker.page.evaluate(SKIP_SECONDS, 30)
    await asker.sees(f"{gone.who['name']} уже не здесь")
    await asker.sees(f"{unwilling.who['name']} пока не отвечает")
    await other.press("No, thanks")
    await asker.sees(f"{unwilling.who['name']} не будет играть")
    await asker.sees("Новый соперник")
    await look(asker, "let-down")
    await other.page.add_init_script(NOTE_ROOM_NEWS)
    await other.page.reload()
    await eventually(lambda: other.page.evaluate("() => window.hasHeardOfRoom"))
    assert await other.page.locator(".rematch").count() == 0


async def test_games_left_behind_take_one_banner_and_can_all_be_ended(chromium, wire, own_node):
    chromium.excuse("status of 429")
    node = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    await node.sql("UPDATE nodes SET has_worker = true")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'fair', 'next')")
    who = await wire.guest(node)
    for settings in [{"seats": 1}] * 3 + [{"bots": ["easy"]}] * 14:
        racer = await wire.seat(node, await wire.room(node, who, deal="any", **settings), who)
        await racer.send("ready")
        await racer.until("start")
    person = await chromium.person(node, PHONE, locale="ru-RU")
    await person.become(who)
    await person.visit("/")
    await expect(person.page.get_by_role("link", name="Вернуться")).to_have_count(1)
    await look(person, "banner")
    await expect(person.page.locator("#race-bot")).to_be_in_viewport(ratio=1)
    await person.press("Гонка с ботом")
    await person.sees("Против: \u2068Улитка")
    await expect(person.page.locator(".games li")).to_have_count(17)
    await look(person, "games")
    await person.assert_accessible()
    await person.press("Завершить гонки на время и с ботами")
    await look(person, "end-all")
    await person.press("Завершить")
    await person.sees("Неоконченных игр нет")
    await person.press("Закрыть")
    await person.press("Гонка с ботом")
    await person.skip_countdown(node)


async def test_race_says_which_race_is_in_the_way(chromium, wire, own_node):
    node = own_node().start()
    who = await wire.guest(node)
    race_id, _, rival = await wire.match(node, [who, await wire.guest(node, name="Ben")], "backbone")
    person = await chromium.person(node, PHONE)
    await person.become(who)
    await person.visit("/")
    await person.page.locator("input[value=vegas]").check()
    await person.press("Race")
    await person.sees("You are already in a race")
    await expect(person.page.get_by_role("dialog")).to_contain_text("Backbone")
    await look(person, "in-the-way")
    await person.press("Resign it, and race Vegas")
    assert (await rival.until("end"))["race"]["id"] == race_id
    await eventually(lambda: node.sql("SELECT FROM seeks WHERE variant = 'vegas'"))
    await expect(person.page.locator("#under-way")).to_be_hidden()


async def test_a_made_up_name_and_a_bots_name_follow_the_language(chromium, wire, own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    who = await wire.guest(node)
    await node.sql("UPDATE players SET name = 'Swift Wolf' WHERE id = $1", who["id"])
    race_id = await wire.room(node, who, bots=["easy"], deal="any")
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.send("resign")
    assert (await racer.until("end"))["race"]["seats"][0]["player"]["name"] == "Snail"
    person = await chromium.person(node, PHONE)
    await person.become(who)
    await person.visit(f"/race/{race_id}")
    await person.sees("Snail wins")
    await person.press("Settings")
    await person.page.get_by_role("radio", name="Русский").click()
    await person.sees("Побеждает Улитка")
    await person.sees("Быстрый Волк")
    await look(person, "names")
    for path in (f"/replay/{race_id}", f"/challenge/{race_id}", "/player/bte2"):
        await person.visit(path)
        await person.sees("Улитка")
        assert "Snail" not in await person.page.title() + await person.page.inner_text("main")
