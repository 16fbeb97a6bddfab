"""Slow networks, lost connections and second tabs."""

import asyncio

from playwright.async_api import expect

from tests.rig.link import link_to
from tests.server.test_crashes import database_away

from .steps import sit_down, stored_moves
from .test_table import allows, deal_where


async def test_at_200_ms_a_fast_player_loses_no_input(chromium, wire, node):
    moves = ["draw"] * 9 + ["w>f"] + ["draw"] * 20 + ["undo"] * 2
    async with link_to(node) as link:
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
    async with link_to(node) as link:
        person = await chromium.person(link)
        game, *_ = await sit_down(wire, node, person, seed=deal_where(allows("t5>f")))
        link.flowing.clear()
        await person.page.mouse.click(*await person.place_of("t5"))
        assert await person.page.locator("[data-pile^=f]").count() == 1
        assert await person.page.locator("[data-pile=t5].up:not([data-face])").count() == 1
        link.flowing.set()
        game.play("t5>f")
        await person.shows(game)


async def test_a_reload_and_a_killed_server_come_back_to_the_same_table(chromium, wire, own_node):
    chromium.excuse("WebSocket connection to")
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


async def test_a_connection_that_dies_silently_is_replaced_and_input_keeps_its_order(chromium, wire, node):
    moves = ["t1>f", "draw", "w>f"]
    async with link_to(node) as link:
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
    chromium.excuse("WebSocket connection to")
    async with link_to(node) as link:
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
    chromium.excuse("status of 503|WebSocket connection to")
    node = own_node().start()
    person = await chromium.person(node)
    game, *_ = await sit_down(wire, node, person)
    await person.play(game, ["draw"], "mouse")
    async with database_away(node, postgres_url):
        await person.page.reload()
        await person.sees("unavailable just now")
    await person.is_at_table()
    await person.shows(game)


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
    await second.is_at_table()
    epoch = "SELECT epoch FROM seats WHERE race_id = $1"
    before = await node.sql(epoch, race_id)
    await first.page.evaluate("dispatchEvent(new Event('online'))")
    await second.play(game, ["draw"] * 3, "mouse")
    assert await node.sql(epoch, race_id) == before
    await first.press("Play here instead")
    await second.sees("in another tab")
    await first.is_at_table()
    await first.shows(game)
