import pytest
from playwright.async_api import expect

from tests.engine.tables import winning_game
from tests.rig.browser import PHONE
from tests.rig.events import organise
from tests.rig.time_trials import answer_call, finish, stock_the_known_deal

SEED, WIN = winning_game("klondike-1")


async def test_a_round_from_the_call_to_its_place_on_a_phone_and_on_the_events_page(chromium, wire, own_node):
    node = own_node().start()
    await stock_the_known_deal(node)
    path, organiser, entrants = await organise(wire, node, 5, format="time_trial", variant="klondike-1", rounds=2)
    page = path.replace("api/tournaments", "tournament")
    player, visitor = await chromium.person(node, PHONE, locale="ru"), await chromium.person(node)
    await player.become(entrants[0])
    await player.visit(page)
    await visitor.visit(page)
    await wire.post(node, f"{path}/start", organiser)
    await player.press("Играть")
    await player.sees("Готовы: 1 из 5.")
    fast, slow, last, quitter = rivals = [await answer_call(wire, node, who) for who in entrants[1:]]
    for rival in rivals:
        await rival.send("ready")
    await player.is_at_table()
    for rival in rivals:
        await rival.until("start")
    await finish(fast, WIN)
    await slow.send_moves(WIN[:-1])
    await finish(quitter, ending="resign")
    await expect(player.page.locator("#rivals")).to_contain_text(f"1. {fast.who['name']}")
    await visitor.sees("Finished: 2 of 5.")
    await visitor.assert_accessible()

    await player.page.locator("#stop").click()
    await player.page.get_by_role("dialog").get_by_role("button", name="Тупик").click()
    await player.sees("Закончили: 3 из 5.")
    await player.sees("откроются после окончания тура")
    await player.assert_accessible()
    for rival in (slow, last):
        await finish(rival)
    await player.sees("3-е место из 5")
    await player.page.get_by_text("Код расклада и файл записи").click()
    await player.sees(SEED)
    await expect(player.page.locator("#call")).to_contain_text("Тур 2")
    rounds = visitor.page.get_by_role("group", name="Rounds")
    await expect(rounds.locator("tbody td:nth-child(4)")).to_have_text(["5", "4", "0", "0", "0"])
    await visitor.assert_accessible()


@pytest.mark.parametrize("delay_s", [0, 1])
async def test_the_overlay_lists_the_leaders_and_follows_the_runner_who_is_picked(chromium, wire, own_node, delay_s):
    node = own_node().start()
    await stock_the_known_deal(node)
    terms = {"format": "time_trial", "variant": "klondike-1", "spectate": "open", "delay_s": delay_s}
    path, who, entrants = await organise(wire, node, 3, **terms)
    page = path.replace("api/tournaments", "tournament")
    organiser = await chromium.person(node)
    stream = await chromium.person(node, {"viewport": {"width": 1920, "height": 1080}})
    await organiser.become(who)
    await organiser.visit(page)
    await stream.visit(f"{page}/overlay")
    await wire.post(node, f"{path}/start", who)
    _, second, leader = runners = [await answer_call(wire, node, each) for each in entrants]
    for runner in runners:
        await runner.send("ready")
    for runner in runners:
        await runner.until("start")
    await leader.send_moves(WIN[:-1])
    await expect(stream.page.locator("#runners li").first).to_contain_text(leader.who["name"])
    await organiser.page.get_by_label("Runner on the stream").select_option(label=second.who["name"])
    await expect(stream.page.locator("#plates")).to_contain_text(second.who["name"])
