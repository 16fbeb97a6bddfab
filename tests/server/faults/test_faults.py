"""A fault of one node, or of Postgres, doesn't pick the winner."""

import asyncio
import signal
import time
from contextlib import asynccontextmanager, suppress

import asyncpg
import pytest
from websockets import ConnectionClosed

from tests.rig.events import organise, reaches
from tests.rig.faults import health, health_becomes
from tests.rig.finishes import SEED, WIN, clear, one_move_from_clearing, result
from tests.rig.link import linked_to_postgres
from tests.rig.processes import impatience
from tests.rig.replays import verified_replay
from tests.rig.wire import eventually


@pytest.fixture
async def cluster(own_node, database_url, valkey):
    """A node whose link to Postgres can fail, that link, and a sound node."""
    sound = own_node(REDIS_URL=valkey.url).launch()
    async with linked_to_postgres(own_node, database_url, REDIS_URL=valkey.url) as (shaky, link):
        yield shaky, link, await asyncio.to_thread(sound.wait_until_up)
        link.flowing.set()
        await asyncio.to_thread(shaky.stop)


async def rated_match(wire, *nodes):
    organiser = await wire.account(nodes[-1])
    terms = {"name": "Cup", "format": "single", "variant": "vegas", "countdown_s": 0, "rated": True}
    path = f"/api/tournaments/{(await wire.post(nodes[-1], '/api/tournaments', organiser, **terms))['id']}"
    players = [await wire.account(nodes[-1]) for _ in nodes]
    for player in players:
        await wire.post(nodes[-1], f"{path}/entrants", player)
    [match] = (await wire.post(nodes[-1], f"{path}/start", organiser))["matches"]
    racers = [await wire.seat(node, match["live_race"], player) for node, player in zip(nodes, players, strict=True)]
    for racer in racers:
        await racer.send("ready")
    for racer in racers:
        await racer.until("start")
    return path, match["live_race"], *racers


@pytest.mark.parametrize("stalled_is_first", [True, False])
async def test_a_stalled_link_to_postgres_leaves_the_win_to_the_earlier_move(wire, cluster, stalled_is_first):
    shaky, link, sound = cluster
    race_id, stalled, other = await wire.race(shaky, sound, seed=SEED)
    await one_move_from_clearing(stalled, other)
    first, second = (stalled, other) if stalled_is_first else (other, stalled)
    link.flowing.clear()
    # The stall is long enough to be a fault, and well short of the 2.5 s after which the node gives up.
    await clear(first)
    await asyncio.sleep(0.8)
    await clear(second)
    await asyncio.sleep(0.3)
    link.flowing.set()
    assert await result(stalled) == await result(other) == ("over", [1, 2] if stalled_is_first else [2, 1])
    await verified_replay(wire, sound, race_id)


async def test_a_clear_that_a_long_stall_lost_aborts_the_race_when_it_is_sent_again(wire, cluster):
    shaky, link, sound = cluster
    race_id, stalled, other = await wire.race(shaky, sound, seed=SEED)
    await one_move_from_clearing(other)
    link.flowing.clear()
    await stalled.send_moves(WIN)
    await asyncio.sleep(0.3)
    await clear(other)
    await stalled.assert_closed(1012, "unavailable")
    assert await health(wire, shaky) == 503
    stalled = await wire.seat(sound, race_id, stalled.who)
    await stalled.send_moves(WIN)
    assert await result(other) == ("aborted", [None, None])
    assert other.heard[-1]["race"]["absent"] == []


@pytest.mark.parametrize(("is_close", "comes_back"), [(True, False), (True, True), (False, False)])
async def test_a_clear_stands_against_a_killed_node_if_no_earlier_one_is_sent_again(
    wire, own_node, is_close, comes_back
):
    doomed, sound = (node.wait_until_up() for node in (own_node().launch(), own_node().launch()))
    race_id, victim, other = await wire.race(doomed, sound, seed=SEED)
    await one_move_from_clearing(other, *[victim] * is_close)
    doomed.kill()
    await clear(other)
    if comes_back:
        await wire.seat(sound, race_id, victim.who)
    assert await result(other) == ("over", [2, 1])
    if is_close and not comes_back:
        assert await sound.sql("SELECT FROM node_faults, races WHERE began + interval '20 s' <= ended_at")


@pytest.mark.parametrize(("pause_s", "expected"), [(0, ("aborted", [None, None])), (3, ("over", [2, 1]))])
async def test_the_time_to_send_a_clear_again_runs_from_when_the_table_is_sent(wire, own_node, pause_s, expected):
    doomed, slow = (node.wait_until_up() for node in (own_node().launch(), own_node().launch()))
    race_id, victim, other = await wire.race(doomed, slow, seed=SEED)
    await one_move_from_clearing(victim, other)
    await slow.sql(
        "CREATE FUNCTION dawdle() RETURNS trigger AS 'BEGIN PERFORM pg_sleep(1.5); RETURN NULL; END' LANGUAGE plpgsql"
    )
    await slow.sql(
        "CREATE TRIGGER seating AFTER UPDATE ON seats FOR EACH ROW WHEN (NEW.epoch > OLD.epoch) "
        "EXECUTE FUNCTION dawdle()"
    )
    doomed.kill()
    # A node that dies this soon after the start may not have told anyone that it has stopped resting.
    await slow.sql(
        "UPDATE nodes SET rests_for = '2.5 s' FROM seats WHERE nodes.id = node_id AND player_id = $1", victim.who["id"]
    )
    await clear(other)
    await other.until("ok", n=len(WIN))
    victim = await wire.seat(slow, race_id, victim.who)
    await asyncio.sleep(pause_s)
    with suppress(ConnectionClosed):
        await clear(victim)
    assert await result(other) == expected


async def test_a_racer_who_trails_gains_nothing_by_staying_away_after_a_restart(wire, own_node):
    restarted, sound = (node.wait_until_up() for node in (own_node().launch(), own_node().launch()))
    race_id, trailer, leader = await wire.race(restarted, sound, seed=SEED, time_limit_s=60)
    await one_move_from_clearing(leader)
    await asyncio.to_thread(restarted.stop)
    # The restart was 57 s ago, and 3 s are left.
    await sound.sql("UPDATE node_faults SET began = began - interval '57 s', ended = ended - interval '57 s'")
    await sound.sql("UPDATE races SET started_at = now() - interval '57 s', created_at = now() - interval '60 s'")
    await sound.sql("UPDATE seats SET percent = 90 WHERE player_id = $1", trailer.who["id"])
    await wire.seat(sound, race_id, trailer.who)
    assert await result(leader) == ("over", [2, 1])


async def test_a_racer_who_makes_no_move_and_watches_the_rivals_bar_loses(wire, node):
    accounts = [await wire.account(node) for _ in range(2)]
    race_id, rival, watcher = await wire.match(node, accounts, "klondike-1", rated=True)
    await node.sql("UPDATE races SET seed = $2 WHERE id = $1", race_id, SEED)
    rival = await wire.seat(node, race_id, rival.who)
    await one_move_from_clearing(rival)
    await watcher.until("progress", lambda progress: progress["percent"] > 90)
    await node.pass_time(race_id, 16)
    assert (await wire.seat(node, race_id, watcher.who)).state["race"]["status"] == "running"
    await clear(rival)
    race = (await rival.until("end"))["race"]
    assert {seat["player"]["id"]: seat["place"] for seat in race["seats"]} == {rival.who["id"]: 1, watcher.who["id"]: 2}


async def test_a_clear_that_a_frozen_node_read_late_does_not_lose(wire, own_node):
    frozen, sound = (node.wait_until_up() for node in (own_node().launch(), own_node().launch()))
    _, victim, other = await wire.race(frozen, sound, seed=SEED)
    await one_move_from_clearing(victim, other)
    frozen.process.send_signal(signal.SIGSTOP)
    await clear(victim)
    await asyncio.sleep(0.5)
    await clear(other)
    await asyncio.sleep(1.2)
    frozen.process.send_signal(signal.SIGCONT)
    assert await result(other) == ("aborted", [None, None])


async def test_a_racer_who_gave_up_on_a_long_frozen_node_has_time_to_come_back(wire, own_node):
    frozen, sound = (node.wait_until_up() for node in (own_node().launch(), own_node().launch()))
    race_id, victim, other = await wire.race(frozen, sound, seed=SEED)
    await one_move_from_clearing(victim, other)
    frozen.process.send_signal(signal.SIGSTOP)
    victim.connection.transport.abort()
    await clear(other)
    await asyncio.sleep(4.1)
    frozen.process.send_signal(signal.SIGCONT)
    await asyncio.sleep(2)
    await clear(await wire.seat(sound, race_id, victim.who))
    assert await result(other) == ("aborted", [None, None])


async def test_silent_connections_send_a_racer_elsewhere_and_put_off_their_first_move(wire, cluster):
    shaky, link, sound = cluster
    _, race_id, victim, other = await rated_match(wire, shaky, sound)
    await other.send("move", n=1, m="draw")
    link.cut()
    await victim.send("move", n=1, m="draw")
    await victim.assert_closed(1012, "unavailable")
    assert not victim.all("ok")
    [(lost_s,)] = await eventually(
        lambda: sound.sql(
            "SELECT extract(epoch FROM now() - began)::float8 FROM node_faults JOIN seats USING (node_id) "
            "WHERE player_id = $1 AND node_id NOT IN (SELECT id FROM nodes) ORDER BY began DESC LIMIT 1",
            victim.who["id"],
        )
    )
    assert lost_s >= 2.5

    # The race is now 16 s old, and at least 2.5 s of that were the fault.
    await sound.sql("UPDATE races SET started_at = now() - interval '16 s', created_at = now() - interval '17 s'")
    victim = await wire.seat(shaky, race_id, victim.who)
    assert victim.state["race"]["status"] == "running"
    await victim.send("move", n=1, m="draw")
    await victim.until("ok")


@pytest.mark.long
async def test_a_called_player_is_no_no_show_while_the_only_node_they_reach_cannot_store(wire, cluster):
    shaky, link, sound = cluster
    path, organiser, (absent, present) = await organise(wire, sound, 2, no_show_s=10)
    [match] = (await wire.post(sound, f"{path}/start", organiser))["matches"]
    await (await wire.seat(sound, match["live_race"], present)).send("ready")
    await sound.pass_time(match["live_race"], 7)
    link.flowing.clear()
    # Past the deadline, past the node's burial, and past the time that a dead node's racers get to go elsewhere.
    await asyncio.sleep(20)
    link.flowing.set()
    await health_becomes(wire, shaky, 200)
    racer = await wire.seat(shaky, match["live_race"], absent)
    await racer.send("ready")
    await racer.until("start")


@asynccontextmanager
async def disk_full(node):
    """Postgres refuses what needs room, with the error that a full disk gives. The heartbeat's small update works."""
    await node.sql(
        """CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS
           $$BEGIN RAISE disk_full USING MESSAGE = 'could not extend file: No space left on device'; END$$"""
    )
    for table in ("seats", "earlier_moves"):
        await node.sql(
            f"CREATE TRIGGER room BEFORE INSERT OR UPDATE ON {table} FOR EACH ROW EXECUTE FUNCTION no_room()"
        )
    yield
    await node.sql("DROP FUNCTION no_room CASCADE")


async def test_a_full_disk_is_a_fault_and_a_time_limit_in_it_replays_the_match(wire, own_node):
    node = own_node().start()
    path, race_id, chaser, leader = await rated_match(wire, node, node)
    for racer in (chaser, leader):
        await racer.send("move", n=1, m="draw")
        await racer.until("ok")
    await node.sql("UPDATE seats SET peak = 3, time_ms = 1 WHERE player_id = $1", leader.who["id"])
    async with disk_full(node):
        await chaser.send("move", n=2, m="draw")
        await chaser.assert_closed(1012, "unavailable")
        # The time limit comes 2 s into the fault, and each refusal takes a second.
        await node.sql("UPDATE races SET started_at = seen_at - (time_limit_s - 2) * interval '1 s' FROM nodes")
        assert [await health(wire, node) for _ in range(3)] == [503] * 3
    await health_becomes(wire, node, 200)
    await wire.seat(node, race_id, chaser.who)
    assert await health(wire, node) == 200
    event = await reaches(wire, node, path, lambda event: len(event["matches"][0]["races"]) == 2)
    assert event["matches"][0]["winner"] is None
    race = await wire.get(node, f"/api/races/{race_id}")
    assert (race["status"], race["absent"]) == ("aborted", [])


async def test_a_node_that_starts_on_a_full_disk_says_so_in_one_line(wire, own_node):
    node = own_node().start()
    race_id, racer = await wire.race(node)
    node.kill()
    async with disk_full(node):
        await node.sql("CREATE TRIGGER room BEFORE INSERT ON nodes FOR EACH ROW EXECUTE FUNCTION no_room()")
        refused = await asyncio.to_thread(impatience, "serve", "--port", 0, DATABASE_URL=node.database_url)
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, "No space left on device" in line) == (1, True)
    await wire.seat(node.start(), race_id, racer.who)


async def test_a_locked_race_holds_up_no_other(wire, own_node):
    node = own_node().start()
    locked_id, held = await wire.race(node)
    _, free = await wire.race(node)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("SELECT FROM seats WHERE race_id = $1 FOR UPDATE", locked_id)
        await held.send_moves(["draw"] * 2)
        await asyncio.sleep(0.05)
        await free.send("move", n=1, m="draw")
        await free.until("ok")
        await held.send("move", n=3, m="draw")
    await blocker.close()
    assert [(await held.until("ok"))["n"] for _ in range(3)] == [1, 2, 3]


async def test_only_the_part_of_a_fault_since_the_call_puts_off_a_no_show(wire, own_node):
    node = own_node().start()
    path, organiser, (_, present) = await organise(wire, node, 2, no_show_s=10)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    await (racer := await wire.seat(node, match["live_race"], present)).send("ready")
    await racer.until("state", lambda state: state["race"]["seats"][state["seat"]]["status"] == "ready")
    await node.sql("INSERT INTO node_faults SELECT 'gone', created_at - interval '1 h', now(), true FROM races")
    await node.sql("UPDATE races SET waits_until = created_at + interval '1 s'")
    await node.sql("UPDATE deadlines SET due_at = now()")
    assert await result(racer) == ("aborted", [None, None])


@pytest.mark.parametrize("countdown_s", [0, 3])
async def test_a_deal_does_not_wait_for_the_slow_poll_on_a_node_that_the_bus_misses(wire, own_node, countdown_s):
    nodes = [node.wait_until_up() for node in (own_node().launch(), own_node().launch())]

    async def gap_between_starts(after_s):
        await asyncio.sleep(after_s)
        guests = [await wire.guest(node) for node in nodes]
        race_id = await wire.room(nodes[0], guests[0], seats=2, countdown_s=countdown_s)
        racers = [await wire.seat(node, race_id, guest) for node, guest in zip(nodes, guests, strict=True)]
        for racer in racers:
            await racer.send("ready")
        first, second = await asyncio.gather(*map(started_at, racers))
        return abs(first - second)

    async def started_at(racer):
        await racer.until("start")
        return time.monotonic()

    # These are spread over the poll's 2 s, so that it can't be on time for them all by chance.
    assert max(await asyncio.gather(*(gap_between_starts(0.5 * turn) for turn in range(4)))) < 1
