"""Processes die; nothing that was acknowledged does."""

import asyncio
import signal

import asyncpg
import pytest

from tests.engine.tables import winning_game
from tests.rig.faults import database_away, health_becomes
from tests.rig.replays import verified_replay
from tests.rig.wire import eventually

SEED, WIN = winning_game("backbone")


async def test_kill_9_in_a_burst_of_moves_costs_only_a_reconnect(wire, own_node):
    node = own_node().start()
    race_id, *racers = await wire.race(node, node, variant="backbone", seed=SEED)
    acknowledged = [[], []]
    for until in (len(WIN) // 3, 2 * len(WIN) // 3):
        for racer in racers:
            n = racer.state["n"]
            await racer.send_moves(WIN[n:until], n + 1)
        await racers[0].until("ok")
        node.kill()
        node.start()
        for number, racer in enumerate(racers):
            await racer.close_code()
            acknowledged[number] += racer.all("ok")
            racers[number] = await wire.seat(node, race_id, racer.who)
            assert racers[number].state["n"] >= max((ok["n"] for ok in acknowledged[number]), default=0)
    n = racers[0].state["n"]
    await racers[0].send_moves(WIN[n:], n + 1)
    await racers[1].until("end")
    replay = await verified_replay(wire, node, race_id)
    assert [move for _, move in replay["seats"][0]["moves"]] == WIN
    for seat, oks in zip(replay["seats"], acknowledged, strict=True):
        assert [seat["moves"][ok["n"] - 1][0] for ok in oks] == [ok["ms"] for ok in oks]


async def test_a_move_is_neither_answered_nor_shown_until_it_is_committed(wire, own_node):
    node = own_node().start()
    _, racer, rival = await wire.race(node, node, variant="backbone", seed=SEED)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("LOCK seats")
        await racer.send_moves(WIN[:100])
        await eventually(lambda: node.sql("SELECT FROM pg_locks WHERE NOT granted"))
        await rival.assert_silent()
        answer = asyncio.ensure_future(racer.next())
        await asyncio.sleep(0.3)
        assert not answer.done()
    await blocker.close()
    assert (await answer)["n"] == 1
    await rival.until("progress")


async def test_deadlines_outlive_the_node_that_set_them(wire, own_node):
    node = own_node().start()
    guest = await wire.guest(node)
    race_id = await wire.room(node, guest, seats=1, countdown_s=10, time_limit_s=600)
    racer = await wire.seat(node, race_id, guest)
    await racer.send("ready")
    await racer.until("state")
    node.kill()
    await node.pass_time(race_id, 10)
    node.start()
    await eventually(lambda: node.sql("SELECT FROM races WHERE status = 'running'"))
    # A time limit that came before the racer could have been back would call the race off.
    await node.sql("WITH gone AS (DELETE FROM outages) DELETE FROM node_faults")
    await node.pass_time(race_id, 600)
    await eventually(lambda: node.sql("SELECT FROM races WHERE status = 'over'"))
    await verified_replay(wire, node, race_id)


async def test_a_dead_nodes_seeks_and_waiting_seats_lapse(wire, own_node, valkey):
    doomed, survivor = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    ann, ben = await wire.guest(doomed), await wire.guest(survivor)
    race_id = await wire.room(doomed, ann)
    await wire.seat(doomed, race_id, ann)
    watching = await wire.seat(survivor, race_id, ben)
    lobby = await wire.socket(doomed, "/ws/lobby", ann)
    await lobby.send("seek", variant="vegas")
    await lobby.until("seeking")
    doomed.kill()
    await survivor.sql("UPDATE nodes SET seen_at = seen_at - interval '10 s' WHERE id IN (SELECT node_id FROM seeks)")
    await watching.until("state", lambda state: state["race"]["seats"][0]["away"])
    assert not await survivor.sql("SELECT FROM seeks")
    await survivor.pass_time(race_id, 30)
    await watching.until("state", seat=0)


async def test_a_held_seat_and_a_rematch_outlive_a_node_but_its_listeners_do_not(wire, own_node, valkey):
    doomed, survivor = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    race_id, asker, rival = await wire.race(survivor, doomed)
    await rival.send("resign")
    await asker.until("end")
    rematch_id = (await wire.post(doomed, f"/api/races/{race_id}/rematch", asker.who))["id"]
    asking = await wire.seat(survivor, rematch_id, asker.who)
    room_id = await wire.room(doomed, rival.who)
    host, guest = await wire.seat(doomed, room_id, rival.who), await wire.seat(survivor, room_id, asker.who)
    await host.send("hold")
    await host.send("ready")
    await guest.until("state", lambda state: state["race"]["seats"][0]["status"] == "ready")

    async def rival_is(status):
        if asking.heard[-1]["race"]["invited"] != {rival.who["id"]: status}:
            await asking.until("state", lambda state: state["race"]["invited"] == {rival.who["id"]: status})

    await rival_is("asked")
    [(doomed_id,)] = await survivor.sql(
        "SELECT node_id FROM seats WHERE race_id = $1 AND player_id = $2", room_id, rival.who["id"]
    )
    doomed.kill()
    await survivor.sql("UPDATE nodes SET seen_at = seen_at - interval '10 s' WHERE id = $1", doomed_id)
    await rival_is("away")
    back = await wire.seat(survivor, race_id, rival.who)
    await back.until("rematch", race=rematch_id)
    await rival_is("asked")
    await back.connection.close()
    await rival_is("away")

    await guest.until("state", lambda state: state["race"]["host_kept_until"])
    await survivor.pass_time(room_id, 60)
    state = await guest.until("state", lambda state: state["race"]["seats"][0]["status"] == "waiting")
    assert (state["seat"], state["race"]["stand_in"]) == (1, None)
    await survivor.pass_time(room_id, 300)
    await guest.until("state", lambda state: state["race"]["stand_in"] == asker.who["id"], seat=0)


async def test_a_node_that_dies_while_a_room_is_being_changed_still_loses_its_seat(wire, own_node):
    doomed, survivor = own_node().start(), own_node().start()
    ann, ben = await wire.guest(doomed), await wire.guest(survivor)
    race_id = await wire.room(doomed, ann)
    await wire.seat(doomed, race_id, ann)
    watching = await wire.seat(survivor, race_id, ben)
    doomed.kill()
    blocker = await asyncpg.connect(survivor.database_url)
    async with blocker.transaction():
        [node_id] = await blocker.fetchrow("SELECT node_id FROM seats WHERE player_id = $1 FOR UPDATE", ann["id"])
        await watching.send("ready")
        await eventually(lambda: survivor.sql("SELECT FROM pg_locks WHERE NOT granted"))
        await survivor.sql("UPDATE nodes SET seen_at = seen_at - interval '10 s' WHERE id = $1", node_id)
        await eventually(lambda: survivor.sql("SELECT FROM deadlines WHERE due_at <= now()"))
    await blocker.close()
    await watching.until("state", lambda state: state["race"]["seats"][0]["away"])


async def test_a_frozen_node_cannot_store_moves_for_a_seat_that_it_has_lost(wire, own_node):
    frozen, healthy = own_node().start(), own_node().start()
    race_id, stale = await wire.race(frozen, variant="backbone", seed=SEED)
    frozen.process.send_signal(signal.SIGSTOP)
    await stale.send_moves(["draw"] * 5)
    fresh = await wire.seat(healthy, race_id, stale.who)
    await fresh.send_moves(WIN[:2])
    await fresh.until("ok", n=2)
    frozen.process.send_signal(signal.SIGCONT)
    await stale.assert_closed(4410, "replaced")
    assert not stale.all("ok")
    await fresh.send("stop")
    await fresh.until("end")
    assert [move for _, move in (await verified_replay(wire, frozen, race_id))["seats"][0]["moves"]] == WIN[:2]


async def test_a_try_that_was_given_up_at_a_frozen_node_does_not_take_the_seat(wire, own_node):
    frozen, healthy = own_node().launch(), own_node().launch()
    race_id, racer = await wire.race(healthy.wait_until_up())
    frozen.wait_until_up().process.send_signal(signal.SIGSTOP)
    with pytest.raises(TimeoutError):
        await wire.socket(frozen, f"/ws/race/{race_id}", racer.who, open_timeout=0.2)
    await asyncio.sleep(0.05)
    frozen.process.send_signal(signal.SIGCONT)
    await wire.race(frozen)
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")


async def test_races_go_on_while_valkey_is_down_and_use_it_again_afterwards(wire, own_node, valkey):
    nodes = [own_node(REDIS_URL=valkey.url).start() for _ in range(2)]
    _, racer, rival = await wire.race(*nodes, variant="backbone", seed=SEED)
    valkey.kill()
    await racer.send_moves(WIN[:100])
    await rival.until("progress")
    valkey.start()

    async def both_listen():
        reader, writer = await asyncio.open_connection("127.0.0.1", valkey.port)
        writer.write(f"PUBSUB NUMSUB impatience:race:{racer.state['race']['id']}\r\nQUIT\r\n".encode())
        answer = await reader.read()
        writer.close()
        return b":2\r\n" in answer

    await eventually(both_listen)
    await racer.send_moves(WIN[100:], 101)
    await rival.until("end")


async def test_while_postgres_is_away_clients_are_told_to_come_back(wire, own_node, postgres_url):
    node = own_node().start()
    race_id, racer = await wire.race(node)
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")
    async with database_away(node, postgres_url):
        await racer.assert_closed(1012, "unavailable")
        assert (await wire.request(node, "GET", "/healthz")).status_code == 503
    await health_becomes(wire, node, 200)
    assert (await wire.seat(node, race_id, racer.who)).state["n"] == 1


async def test_a_waiting_seat_whose_socket_closes_while_postgres_is_away_still_lapses(wire, own_node, postgres_url):
    node = own_node().start()
    guest = await wire.guest(node)
    racer = await wire.seat(node, await wire.room(node, guest), guest)
    async with database_away(node, postgres_url):
        await racer.connection.close()
    await eventually(lambda: node.sql("SELECT FROM seats WHERE away_since IS NOT NULL"))


async def test_a_stopping_node_asks_its_clients_to_reconnect(wire, own_node):
    node = own_node().start()
    _, racer = await wire.race(node)
    await asyncio.gather(asyncio.to_thread(node.stop), racer.assert_closed(1012, "unavailable"))
    assert not await node.sql("SELECT FROM nodes")
