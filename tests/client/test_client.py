import asyncio
import re
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest

from impatience_client import Client, RaceStatus, Refused, Unreachable
from impatience_engine import BadSeed, Game, verify_replay
from tests.engine.tables import winning_game
from tests.rig.link import link_to
from tests.rig.processes import free_port
from tests.rig.restoring import going_back, remember_seats

SEED, WIN = winning_game("klondike-3")


@asynccontextmanager
async def solo(node, **options):
    async with Client(node.url, **options) as client:
        guest = await client.become_guest()
        race = await client.create_race("klondike-3", seats=1, countdown_s=0, seed=SEED)
        async with client.join(race.id) as racer:
            await racer.ready()
            yield client, racer, guest


async def test_the_view_follows_every_kind_of_move(node):
    game = Game("klondike-3", SEED)
    async with solo(node) as (_, racer, _):
        for move in [*WIN[:30], "undo", "undo", "restart", *WIN]:
            assert set(racer.legal_moves()) == set(game.legal_moves()) - {"undo", "restart"}
            assert await racer.play(move)
            game.play(move)
            assert (racer.view, racer.race.seats[racer.seat].peak) == (game.view(), game.peak)
        assert not racer.is_playing
        assert not await racer.play("draw")
        assert (await racer.result()).seats[0].place == 1


async def test_a_refused_move_fails_with_those_behind_it_and_play_goes_on(node):
    async with solo(node) as (_, racer, _):
        answers = [racer.play(move) for move in ("draw", "t1>t1", "draw", "draw")]
        assert await answers[0]
        with pytest.raises(Refused, match="onto itself") as refusal:
            await answers[1]
        assert refusal.value.code == "illegal_move"
        assert await racer.play("undo")
        with pytest.raises(Refused, match="an earlier move"):
            await answers[3]
        assert await racer.hint() in racer.legal_moves()
        await racer.resign()
        assert (await racer.result()).seats[0].moves == 2


async def test_pipelined_moves_are_stored_once_across_kill_9(own_node):
    node = own_node().start()
    async with solo(node) as (client, racer, _):
        answers = [racer.play(move) for move in WIN[:60]]
        await answers[0]
        node.kill()
        answers += [racer.play(move) for move in WIN[60:]]
        await asyncio.to_thread(node.start)
        assert all(await asyncio.gather(*answers))
        replay = await client.replay((await racer.result()).id)
    verify_replay(replay)
    assert [move for _, move in replay.seats[0].moves] == WIN


async def test_play_goes_on_from_the_servers_table_when_its_database_has_gone_back(own_node):
    node = own_node().start()
    async with solo(node) as (client, racer, _):
        await asyncio.gather(*map(racer.play, WIN[:2]))
        await remember_seats(node)
        remembered = racer.view
        await asyncio.gather(*map(racer.play, WIN[2:5]))
        async with going_back(node):
            unanswered = racer.play(WIN[5])
        with pytest.raises(Refused, match="lost earlier moves"):
            await unanswered
        assert racer.view == remembered
        assert all(await asyncio.gather(*map(racer.play, WIN[2:])))
        replay = await client.replay((await racer.result()).id)
    assert [move for _, move in replay.seats[0].moves] == WIN


async def test_a_client_that_is_closed_as_too_fast_slows_down_and_loses_nothing(own_node):
    async with solo(own_node(IMPATIENCE_RATE_LIMITS="on").start()) as (_, racer, _):
        assert all(await asyncio.gather(*(racer.play("draw") for _ in range(2500))))
        await racer.stop()
        assert (await racer.result()).seats[0].moves == 2500


async def test_a_replaced_client_does_not_fight_back(node, other_node):
    async with solo(node) as (_, first, guest), Client(other_node.url, token=guest.token) as client:
        async with client.join(first.race.id) as second:
            with pytest.raises(Refused, match="newer connection"):
                await first.result()
            assert await second.play("draw")


async def test_a_client_takes_its_seat_back_from_its_own_stalled_try(node):
    async with solo(node) as (_, racer, me):
        pass
    async with link_to(node) as link, Client(f"127.0.0.1:{link.port}", token=me.token) as client:
        await client.race(racer.race.id)
        client._server.silence_s = 0.2
        link.flowing.clear()
        asyncio.get_running_loop().call_later(0.5, link.flowing.set)
        async with client.join(racer.race.id) as racer, Client(node.url, token=me.token) as stray:
            async with stray.join(racer.race.id):
                pass
            assert all(await asyncio.gather(*(racer.play(move) for move in WIN[:5])))


async def test_a_room_can_be_followed_and_left(node):
    async with Client(node.url) as host, Client(node.url.removeprefix("http://") + "/") as friend:
        await host.become_guest()
        await friend.become_guest("Friend")
        race = await host.create_race("vegas")
        async with host.join(race.id) as staying, friend.join(race.id) as going:
            with pytest.raises(Refused, match="hasn't started"):
                await going.play("draw")
            async for seen in staying.updates():
                if len(seen.seats) == 2:
                    break
            await going.leave()
            assert len((await host.race(race.id)).seats) == 1


async def test_refusals_and_absent_servers_are_told_apart(node, own_node):
    async with Client(f"http://127.0.0.1:{free_port()}") as client:
        with pytest.raises(Unreachable):
            await client.become_guest()
    async with Client(node.url) as client:
        with pytest.raises(Refused, match="Bearer"):
            await client.seek("vegas")
        await client.become_guest()
        with pytest.raises(Refused, match="one of the variants"):
            await client.seek("spider")
        with pytest.raises(Refused, match="no race"):
            async with client.join("../?"):
                pass
    doomed = own_node().start()
    async with solo(doomed, patience_s=0.3) as (_, racer, _):
        doomed.kill()
        with pytest.raises(Unreachable):
            await racer.play("draw")
        assert racer.race.status is RaceStatus.RUNNING


async def test_the_readmes_bot_races_another_of_its_kind(own_node):
    node = own_node().start()
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    [example] = re.findall(r"```python\n(.*?)```", readme, re.DOTALL)
    assert len([line for line in example.splitlines() if line]) <= 15
    program = example.replace("http://127.0.0.1:8000", node.url)
    bots = [await asyncio.create_subprocess_exec(sys.executable, "-c", program, stdout=-1) for _ in range(2)]
    printed = [(await bot.communicate())[0] for bot in bots]
    assert [bot.returncode for bot in bots] == [0, 0]
    assert b"place 1" in b"".join(printed)


async def test_a_seed_that_is_not_text_is_refused_before_anything_is_sent():
    async with Client(f"http://127.0.0.1:{free_port()}") as client:
        for seed in (42, b"apple"):
            with pytest.raises(BadSeed, match=f"seed to be text.*but got {type(seed).__name__}"):
                await client.create_race("vegas", seed=seed)
