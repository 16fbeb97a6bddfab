"""Our outage is never a player's loss."""

import asyncio
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

import asyncpg

from tests.engine.tables import winning_game
from tests.rig.events import organise, reaches
from tests.rig.faults import health_becomes
from tests.rig.link import linked_to_postgres
from tests.rig.replays import verified_replay
from tests.rig.restoring import go_down
from tests.rig.wire import eventually

SEED, WIN = winning_game("klondike-1")


async def settled(wire, node, race_id, who):
    """Connecting brings a race up to date."""
    return await wire.seat(node, race_id, who)


async def test_nobody_is_idle_away_absent_or_a_dodger_for_it(wire, own_node):
    node = own_node().start()
    idle_id, stopper, idler = await wire.race(node, node)
    await stopper.send("stop")
    await stopper.until("done")
    rated_id, rated, _ = await wire.match(node, [await wire.account(node) for _ in range(2)], rated=True)
    path, organiser, entrants = await organise(wire, node, 2)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    away = await wire.seat(node, room_id := await wire.room(node, organiser, seats=3), entrants[0])
    await away.connection.close()
    await eventually(lambda: node.sql("SELECT FROM seats WHERE race_id = $1 AND away_since IS NOT NULL", room_id))

    await go_down(node, 300, idle_id, rated_id, match["live_race"], room_id)
    assert (await settled(wire, node, rated_id, rated.who)).state["race"]["status"] == "running"
    assert (await settled(wire, node, match["live_race"], entrants[0])).state["race"]["status"] == "waiting"
    assert len((await settled(wire, node, room_id, organiser)).state["race"]["seats"]) == 2
    idler = await settled(wire, node, idle_id, idler.who)
    assert 60_000 < idler.state["idle_at_ms"] - idler.state["clock_ms"] <= 93_000
    await idler.send("move", n=1, m="draw")
    await idler.until("ok")


async def test_a_race_whose_time_ran_out_in_it_is_aborted_unless_someone_had_cleared(wire, own_node):
    node = own_node().start()
    won_id, winner, *_ = await wire.race(node, node, node, seed=SEED, time_limit_s=80)
    await winner.send_moves(WIN)
    await winner.until("ok", n=len(WIN))
    path, organiser, entrants = await organise(wire, node, 2, time_limit_s=80)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    racers = [await wire.seat(node, match["live_race"], entrant) for entrant in entrants]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("start")

    await go_down(node, 120, won_id, match["live_race"])
    assert (await settled(wire, node, won_id, winner.who)).state["race"]["status"] == "over"
    event = await reaches(wire, node, path, lambda event: len(event["matches"][0]["races"]) == 2)
    assert event["matches"][0]["winner"] is None
    assert (await wire.get(node, f"/api/races/{match['live_race']}")).items() >= {
        "status": "aborted",
        "absent": [],
    }.items()


async def test_an_arena_a_check_in_and_a_countdown_are_not_used_up_by_it(wire, own_node):
    node = own_node().start()
    arena, organiser, _ = await organise(wire, node, 1, format="arena", duration_s=600)
    await wire.post(node, f"{arena}/start", organiser)
    starts_at = datetime.now(UTC) + timedelta(seconds=120)
    cup, *_ = await organise(wire, node, 2, check_in=True, starts_at=starts_at.isoformat())
    path, organiser, entrants = await organise(wire, node, 2, countdown_s=10)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    for entrant in entrants:
        await (await wire.seat(node, match["live_race"], entrant)).send("ready")
    await eventually(lambda: node.sql("SELECT FROM races WHERE status = 'countdown'"))

    node.kill()
    await node.sql(
        """WITH due AS (UPDATE tournament_deadlines SET due_at = now())
           UPDATE tournaments SET started_at = started_at - interval '700 s', version = 100,
                                  created_at = created_at - interval '700 s',
                                  terms = CASE WHEN started_at IS NULL THEN terms || $1 ELSE terms END""",
        f'{{"starts_at": "{(starts_at - timedelta(seconds=700)).isoformat()}"}}',
    )
    await go_down(node, 700, match["live_race"])
    events = [await reaches(wire, node, each, lambda event: event["version"] > 100) for each in (arena, cup)]
    race = (await settled(wire, node, match["live_race"], entrants[0])).state["race"]
    assert [each["status"] for each in (*events, race)] == ["running", "open", "aborted"]
    assert events[0]["duration_s"] >= 1290
    assert datetime.fromisoformat(events[1]["starts_at"]) >= starts_at - timedelta(seconds=5)
    await reaches(wire, node, path, lambda event: len(event["matches"][0]["races"]) == 2)


async def test_a_daily_attempt_that_was_put_off_does_not_run_past_midnight(wire, own_node, not_near_midnight):
    node = own_node().start()
    player = await wire.guest(node)
    race_id = (await wire.post(node, "/api/daily/vegas", player))["id"]
    await node.sql(
        "UPDATE races SET sealed_until = now() + interval '20 s', countdown_s = 0 WHERE id = $1",
        race_id,
    )
    racer = await wire.seat(node, race_id, player)
    await racer.send("ready")
    await eventually(lambda: node.sql("SELECT FROM races WHERE id = $1 AND status <> 'waiting'", race_id))
    assert (await wire.get(node, f"/api/races/{race_id}"))["status"] == "aborted"


async def test_a_commit_whose_answer_was_lost_is_neither_lost_nor_doubled(wire, own_node, database_url):
    async with linked_to_postgres(own_node, database_url) as (node, link):
        race_id, racer = await wire.race(node)
        await racer.send("move", n=1, m="draw")
        await racer.until("ok")
        # How the journal's statement is given a status.
        link.loses_answers_from = b'{"playing"}'
        await racer.send("move", n=2, m="draw")
        await racer.assert_closed(1012, "unavailable")
        assert len(racer.all("ok")) == 1
        await health_becomes(wire, node, 200)
        racer = await wire.seat(node, race_id, racer.who)
        assert racer.state["n"] == 2
        await racer.send_moves(["draw"] * 2, 2)
        await racer.until("error", code="out_of_order")
        await racer.send("stop")
        await racer.until("end")
        assert len((await verified_replay(wire, node, race_id))["seats"][0]["moves"]) == 3
        await asyncio.to_thread(node.stop)


async def test_sigterm_does_not_wait_for_a_frozen_postgres(own_node, database_url):
    async with linked_to_postgres(own_node, database_url) as (node, link):
        # So that the first heartbeat is over, and leaves an open connection.
        await asyncio.sleep(0.3)
        link.flowing.clear()
        node.process.terminate()
        assert await asyncio.to_thread(node.process.wait, 10) == 0


async def test_healthz_says_503_when_postgres_does_not_answer(wire, own_node, database_url):
    async with linked_to_postgres(own_node, database_url) as (node, link):
        link.flowing.clear()
        assert (await wire.request(node, "GET", "/healthz")).status_code == 503
        link.flowing.set()
        await health_becomes(wire, node, 200)
        await asyncio.to_thread(node.stop)


async def test_sigterm_finishes_the_commits_under_way(wire, own_node):
    node = own_node().start()
    _, racer = await wire.race(node)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("LOCK seats")
        await racer.send("move", n=1, m="draw")
        await eventually(lambda: node.sql("SELECT FROM pg_locks WHERE relation = 'seats'::regclass AND NOT granted"))
        node.process.terminate()
        await asyncio.sleep(0.4)
    await blocker.close()
    await racer.assert_closed(1012, "unavailable")
    assert [ok["n"] for ok in racer.all("ok")] == [1]
    assert await asyncio.to_thread(node.process.wait) == 0


async def test_nodes_whose_clocks_differ_agree_on_who_won(wire, own_node, valkey, faketime):
    slow, fast = (
        own_node(REDIS_URL=valkey.url, LD_PRELOAD=faketime, FAKETIME=by, DONT_FAKE_MONOTONIC="1")
        for by in ("-20s", "+20s")
    )
    nodes = [node.wait_until_up() for node in (fast.launch(), slow.launch())]
    dates = [parsedate_to_datetime((await wire.request(node, "GET", "/healthz")).headers["date"]) for node in nodes]
    assert (dates[0] - dates[1]).total_seconds() > 30
    race_id, first, second = await wire.race(*nodes, seed=SEED)
    for racer in (first, second):
        await racer.send_moves(WIN[:-1])
        await racer.until("ok", n=len(WIN) - 1)
        await asyncio.sleep(0.1)
    for racer in (first, second):
        await racer.send("stop")
    await first.until("end")
    seats = (await verified_replay(wire, slow, race_id))["seats"]
    assert [seat["place"] for seat in seats] == [1, 2]
    assert seats[1]["time_ms"] - seats[0]["time_ms"] < 15_000
