"""Slow networks, lost connections and second tabs."""

import asyncio

import pytest
from playwright.async_api import expect

from impatience_engine import Game
from tests.rig.browser import PHONE
from tests.rig.faults import database_away
from tests.rig.restoring import going_back, remember_seats
from tests.rig.wire import eventually

from .steps import allows, deal_where, sit_down, stored_moves


async def test_at_200_ms_a_fast_player_loses_no_input(chromium, wire, node):
    moves = ["draw"] * 9 + ["w>f"] + ["draw"] * 20 + ["undo"] * 2
    link = await chromium.link_to(node)
    person = await chromium.person(link, reduced_motion="no-preference")
    game, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows(*moves)))
    link.round_trip_s = 0.2
    stock, waste = await person.place_of("s"), await person.place_of("w")
    for move in moves:
        game.play(move)
        if move == "undo":
            await person.page.keyboard.press("u")
        else:
            await person.page.mouse.click(*(stock if move == "draw" else waste))
    await person.shows(game)
    assert await stored_moves(wire, node, person, race_id) == moves


async def test_a_move_shows_with_no_answer_and_only_a_new_face_waits(chromium, wire, node):
    link = await chromium.link_to(node)
    person = await chromium.person(link)
    game, *_ = await sit_down(wire, node, person, seed=deal_where(allows("t5>f")))
    link.flowing.clear()
    await person.page.mouse.click(*await person.place_of("t5"))
    assert await person.page.locator("[data-pile^=f]").count() == 1
    assert await person.page.locator("[data-pile=t5].up:not([data-face])").count() == 1
    link.flowing.set()
    game.play("t5>f")
    await person.shows(game)


@pytest.mark.parametrize(("variant", "draws"), [("vegas", 1), ("klondike-1", 6)])
async def test_with_no_answer_no_tap_freezes_the_table_and_no_card_is_lost_unseen(chromium, wire, node, variant, draws):
    def is_suitable(seed):
        moves = Game(variant, seed).legal_moves()
        return "t5>f" in moves and not any(move.startswith("t7>") for move in moves)

    link = await chromium.link_to(node)
    person = await chromium.person(link, PHONE)
    seed = next(filter(is_suitable, map(str, range(10**4))))
    game, _, race_id = await sit_down(wire, node, person, variant, seed=seed)
    link.flowing.clear()
    # The card on t7 has nowhere to go, unless it is on the one that t5 has just turned up.
    for pile in ["t5", "t7", *"ssssss", *(["w"] if variant == "vegas" else [])]:
        await person.page.touchscreen.tap(*await person.place_of(pile))
    await expect(person.page.locator("#moves")).to_have_text(str(1 + draws))
    if variant == "vegas":
        await person.sees("The card is still on its way")
    link.flowing.set()
    moves = ["t5>f", *["draw"] * draws]
    for move in moves:
        game.play(move)
    await person.shows(game)
    assert await stored_moves(wire, node, person, race_id) == moves


async def test_a_reload_and_a_killed_server_come_back_to_the_same_table(chromium, wire, own_node):
    chromium.excuse("WebSocket connection to|net::ERR_")
    node = own_node().start()
    person = await chromium.person(node)
    game, moves, race_id = await sit_down(wire, node, person)
    await person.play(game, moves[:20], "mouse")
    await person.page.reload()
    await person.is_at_table()
    await person.shows(game)
    node.kill()
    await person.sees("Reconnecting")
    await person.play(game, ["undo"] * 3, "keyboard")
    await person.shows(game)
    await asyncio.to_thread(node.start)
    await expect(person.page.locator("#reconnecting")).to_be_hidden()
    await person.play(game, moves[17:25], "mouse")
    assert await stored_moves(wire, node, person, race_id) == [*moves[:20], *["undo"] * 3, *moves[17:25]]


async def cut_off_sockets(person):
    """From the next page on, sockets are refused for as long as the returned event is clear. Pages still load."""
    is_open = asyncio.Event()

    async def admit(socket):
        if is_open.is_set():
            socket.connect_to_server()
        else:
            await socket.close(code=1011)

    await person.page.route_web_socket("**/ws/race/*", admit)
    return is_open


async def test_moves_made_while_cut_off_survive_a_reload_and_are_sent(chromium, wire, own_node):
    chromium.excuse("WebSocket connection to|ERR_CONNECTION_REFUSED")
    node = own_node().start()
    person = await chromium.person(node)
    game, moves, race_id = await sit_down(wire, node, person)
    await person.play(game, moves[:10], "keyboard")
    await eventually(lambda: node.sql("SELECT FROM seats WHERE race_id = $1 AND n = 10", race_id))
    node.kill()
    await person.sees("Reconnecting")
    await person.play(game, ["undo"] * 3, "keyboard")
    is_open = await cut_off_sockets(person)
    await person.page.goto("about:blank")
    await asyncio.to_thread(node.start)
    await person.visit(f"/race/{race_id}")
    await person.sees("Reconnecting")
    await person.shows(game)
    await person.press("Hint")
    await person.sees("Hints come from the server")
    await person.play(game, moves[7:9], "keyboard")
    await person.page.reload()
    await person.shows(game)
    is_open.set()
    assert await stored_moves(wire, node, person, race_id) == [*moves[:10], *["undo"] * 3, *moves[7:9]]
    assert await person.page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('table'))") == []


async def test_a_racer_whose_last_moves_came_too_late_is_told_so(chromium, wire, node):
    person = await chromium.person(node, PHONE)
    _, moves, _, rival = await sit_down(wire, node, person, rivals=1)
    is_open = await cut_off_sockets(person)
    await person.page.reload()
    await person.sees("Reconnecting")
    await person.page.keyboard.press("d")
    await expect(person.page.locator("#moves")).to_have_text("1")
    await rival.send_moves(moves)
    await rival.until("end")
    is_open.set()
    await person.sees("your last moves came too late to count")


async def test_kept_moves_are_dropped_if_the_seat_was_played_elsewhere(chromium, wire, node):
    person = await chromium.person(node)
    game, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows("t5>f")))
    is_open = await cut_off_sockets(person)
    await person.page.reload()
    await person.sees("Reconnecting")
    for key in "ddd":
        await person.page.keyboard.press(key)
    elsewhere = await wire.seat(node, race_id, await person.identity())
    await elsewhere.send_moves(["t5>f"])
    await elsewhere.until("ok")
    await person.page.reload()
    is_open.set()
    game.play("t5>f")
    await person.shows(game)

    is_open.clear()
    await person.page.goto(person.url + "/rules")
    await person.page.evaluate("localStorage.clear()")
    await person.visit(f"/race/{race_id}")
    await person.sees("Your table will be here")
    is_open.set()
    await person.is_at_table()
    assert await stored_moves(wire, node, person, race_id) == ["t5>f"]


async def test_a_second_look_at_a_hint_is_free_after_a_reload_or_on_another_node(chromium, wire, node, other_node):
    person = await chromium.person(node)
    game, _, race_id = await sit_down(wire, node, person)

    async def ask():
        await expect(person.page.locator("#round-trip-ms")).to_contain_text("ms")
        await person.press("Hint")
        await expect(person.page.locator(".slot.hinted")).to_have_count(1)

    await ask()
    await person.page.reload()
    await ask()
    person.url = person.url.replace(str(node.port), str(other_node.port))
    await person.visit(f"/race/{race_id}")
    await ask()
    await person.play(game, ["draw"], "keyboard")
    await ask()
    await stored_moves(wire, node, person, race_id)
    assert (await wire.get(node, f"/api/races/{race_id}"))["seats"][0]["hints"] == 2


async def test_a_connection_that_dies_silently_is_replaced_and_input_keeps_its_order(chromium, wire, node):
    moves = ["t1>f", "draw", "w>f"]
    link = await chromium.link_to(node)
    person = await chromium.person(link)
    game, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows(*moves)))
    link.cut()
    # The last tap waits for the face of the card that was drawn.
    for move, pile in zip(moves, ["t1", "s", "w"], strict=True):
        game.play(move)
        await person.page.mouse.click(*await person.place_of(pile))
    await person.shows(game)
    assert await stored_moves(wire, node, person, race_id) == moves


async def test_an_abandoned_connection_that_arrives_late_is_not_taken_for_another_tab(chromium, wire, node):
    chromium.excuse("WebSocket connection to|net::ERR_")
    link = await chromium.link_to(node)
    person = await chromium.person(link)
    await person.page.clock.install()
    game, _, race_id = await sit_down(wire, node, person)
    link.flowing.clear()
    await person.page.evaluate("dispatchEvent(new Event('offline'))")
    async with person.page.expect_websocket(lambda socket: "/ws/race/" in socket.url):
        await person.page.clock.fast_forward(5000)
    await person.page.clock.fast_forward(10_000)
    link.cut()
    link.flowing.set()
    await expect(person.page.locator("#reconnecting")).to_be_hidden()
    # To the server, the late one is a connection like any other.
    late = await wire.seat(node, race_id, await person.identity())
    await late.assert_closed(4410, "replaced")
    await person.play(game, ["draw"], "mouse")
    await wire.seat(node, race_id, await person.identity())
    await person.sees("in another tab")


async def test_a_reload_while_postgres_is_away_comes_back_by_itself(chromium, wire, own_node, postgres_url):
    chromium.excuse("status of 503|WebSocket connection to|net::ERR_")
    node = own_node().start()
    person = await chromium.person(node)
    game, *_ = await sit_down(wire, node, person)
    await person.play(game, ["draw"], "mouse")
    async with database_away(node, postgres_url):
        await person.page.reload()
        await person.sees("unavailable just now")
    await person.is_at_table()
    await person.shows(game)


async def test_play_goes_on_from_the_servers_table_when_its_database_has_gone_back(chromium, wire, own_node):
    chromium.excuse("WebSocket connection to|net::ERR_")
    node = own_node().start()
    person = await chromium.person(node)
    game, _, race_id = await sit_down(wire, node, person)
    await person.play(game, ["draw"] * 2, "mouse")
    await remember_seats(node)
    await person.play(game, ["draw"] * 3, "mouse")
    async with going_back(node):
        await person.play(game, ["undo"], "keyboard")
    await person.sees("The server lost your last moves")
    for _ in range(2):
        game.play("undo")
    await person.shows(game)
    await person.page.keyboard.press("d")
    assert await stored_moves(wire, node, person, race_id) == ["draw"] * 3


async def test_a_race_whose_time_ran_out_in_our_fault_says_that_nobody_lost(chromium, wire, own_node):
    chromium.excuse("WebSocket connection to|net::ERR_")
    node = own_node().start()
    person = await chromium.person(node)
    _, moves, race_id, rival = await sit_down(wire, node, person, rivals=1, time_limit_s=60)
    # A lead of one card is one that the lost time could have made up.
    first_card_home = next(n for n, move in enumerate(moves, 1) if move.endswith(">f"))
    await rival.send_moves(moves[:first_card_home])
    await rival.until("ok", n=first_card_home)
    node.kill()
    await node.sql("UPDATE races SET started_at = service_now() - interval '59.5 s'")
    await node.sql("UPDATE deadlines SET due_at = service_now()")
    await asyncio.to_thread(node.start)
    await person.sees("A fault on our side got in the way of this race, so it was called off. Nobody lost")
    await person.visit(f"/watch/{race_id}")
    await person.sees("Nobody lost")


async def test_a_refusal_puts_the_table_right(chromium, wire, node):
    person = await chromium.person(node)
    await person.page.add_init_script(
        """const send = WebSocket.prototype.send;
           WebSocket.prototype.send = function (text) { send.call(this, text.replace("t5>f", "t5>t5")); };"""
    )
    game, _, race_id = await sit_down(wire, node, person, seed=deal_where(allows("t5>f")))
    await person.page.mouse.click(*await person.place_of("t5"))
    await person.sees("The referee refused that move")
    await person.shows(game)
    await person.play(game, ["draw"], "mouse")
    assert await stored_moves(wire, node, person, race_id) == ["draw"]


async def test_a_second_tab_takes_over_and_the_first_does_not_fight_back(chromium, wire, node):
    first = await chromium.person(node)
    game, _, race_id = await sit_down(wire, node, first)
    second = await first.new_tab()
    await second.visit(f"/race/{race_id}")
    await first.sees("in another tab")
    # Its table shows from the browser's storage, before its socket has taken the seat.
    await expect(second.page.locator("#round-trip-ms")).to_contain_text("ms")
    epoch = "SELECT epoch FROM seats WHERE race_id = $1"
    before = await node.sql(epoch, race_id)
    await first.page.evaluate("dispatchEvent(new Event('online'))")
    await second.play(game, ["draw"] * 3, "mouse")
    assert await node.sql(epoch, race_id) == before
    await first.press("Play here instead")
    await second.sees("in another tab")
    await first.is_at_table()
    await first.shows(game)
