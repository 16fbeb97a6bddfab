"""The pool, the daily deal, and the worker that serves them."""

import asyncio
import os
import sys
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import asyncpg
import psutil
import pytest

from impatience_engine.solver import Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player
from impatience_server.base.errors import Refusal
from impatience_server.daily.attempts import _new_race
from impatience_server.deals.pool import take_deal
from impatience_worker.stock import _Needs
from tests.rig.events import organise
from tests.rig.wire import assert_refused, eventually


def worker_of(node):
    async def find():
        return next((child for child in psutil.Process(node.process.pid).children() if child.is_running()), None)

    return eventually(find)


async def stock(node, *grades, variant="vegas"):
    for grade in grades:
        await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ($1, $2, md5(random()::text))", variant, grade)


async def test_each_pooled_deal_is_used_once_and_only_where_it_is_wanted(wire, own_node):
    nodes = [own_node().start() for _ in range(2)]
    guest = await wire.guest(nodes[0])
    await stock(nodes[0], *["medium"] * 6, "hard")

    def room(at=0, **terms):
        return wire.post(nodes[at], "/api/races", guest, variant="vegas", **terms)

    assert [(await room(**terms))["winnable"] for terms in ({"deal": "any"}, {"seed": "mine"})] == [None, None]
    await wire.post(nodes[0], f"/api/races/{(await room(deal='hard'))['id']}/abort", guest)
    assert (await room(deal=" Hard"))["grade"] == "hard"
    _, racer, _ = await wire.match(nodes[0], [guest, await wire.guest(nodes[0])])
    assert (racer.start["race"]["winnable"], racer.start["race"]["seed"]) == (True, None)
    rooms = await asyncio.gather(*(room(number % 2) for number in range(8)))
    assert [each["winnable"] for each in rooms].count(True) == 5
    assert not await nodes[0].sql("SELECT FROM races GROUP BY seed HAVING count(*) > 1")


@pytest.mark.parametrize("arrives", [None, "easy"])
async def test_a_race_waits_3_s_at_most_and_then_takes_what_there_is(wire, own_node, arrives):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    guest = await wire.guest(node)
    racer = await wire.seat(node, await wire.room(node, guest, variant="vegas", seats=1, deal="hard"), guest)
    await racer.send("ready")
    await racer.until("state")
    [(due_in,)] = await node.sql("SELECT due_at - waits_until FROM deadlines JOIN races ON id = race_id")
    assert due_in == timedelta(seconds=3)
    await stock(node, *[arrives] * bool(arrives))
    race = (await racer.until("start"))["race"]
    assert (race["winnable"], race["grade"]) == (arrives and True, arrives)


async def test_the_worker_proves_deals_for_an_event_sleeps_when_done_and_dies_with_its_node(wire, own_node):
    node = own_node(IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0").start()
    first = await worker_of(node)
    first.kill()
    path, organiser, _ = await organise(wire, node, 2, variant="klondike-1")
    deals = await eventually(lambda: node.sql("SELECT seed FROM deals WHERE (SELECT count(*) FROM deals) >= 2"))
    for (seed,) in deals:
        assert solve(Table.deal(VARIANTS["klondike-1"], seed), lambda: False).verdict is Verdict.WINNABLE
    worker = await worker_of(node)
    assert worker.nice() > psutil.Process(node.process.pid).nice()
    assert (os.getsid(worker.pid), os.getpgid(worker.pid)) == (os.getsid(node.process.pid), worker.pid)

    async def sleeps():
        # Switches are counted for the main thread only, and searches run in others.
        before = worker.num_ctx_switches(), worker.cpu_times()
        await asyncio.sleep(1)
        return (worker.num_ctx_switches(), worker.cpu_times()) == before

    await eventually(sleeps)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    assert (await wire.get(node, f"/api/races/{match['live_race']}"))["winnable"] is True
    node.kill()

    async def is_gone():
        return not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE

    await eventually(is_gone)


async def test_nobody_waits_for_a_deal_that_no_solver_can_prove(own_node, database_url, monkeypatch):
    await own_node().start().sql("UPDATE nodes SET has_worker = true")
    monkeypatch.setitem(VARIANTS, "draw-two", replace(VARIANTS["klondike-3"], name="draw-two", cards_a_draw=2))
    database = await asyncpg.connect(database_url)
    taken = [await take_deal(database, variant, "winnable") for variant in ("klondike-3", "draw-two")]
    await database.close()
    assert taken == [(None, None, True), (None, None, False)]
    picked = {_Needs(1).next_variant() for _ in range(200)}
    assert "klondike-3" in picked
    assert "draw-two" not in picked


def test_the_hunt_for_a_rare_grade_doesnt_keep_a_tournament_from_stocking_up():
    needs = _Needs(1)
    for variant in VARIANTS:
        needs.stock.update(
            {(variant, "easy"): 1, (variant, "medium"): 1, (variant, "hard"): 1, (variant, "winnable"): 3}
        )
    needs.stock.subtract([("vegas", "easy"), ("vegas", "winnable")])
    needs.booked["backbone", "winnable"] = 8
    assert needs.grades_wanted("vegas") == {"easy"}
    assert {needs.next_variant() for _ in range(100)} == {"vegas", "backbone"}


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can change another process's limits")
async def test_a_worker_that_cant_be_started_is_tried_again(own_node):
    node = own_node(IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0").start()
    first, server = await worker_of(node), psutil.Process(node.process.pid)
    usual = server.rlimit(psutil.RLIMIT_NOFILE)
    server.rlimit(psutil.RLIMIT_NOFILE, (3, usual[1]))
    first.kill()

    async def has_failed():
        return "couldn't start" in node.log

    try:
        await eventually(has_failed)
    finally:
        server.rlimit(psutil.RLIMIT_NOFILE, usual)
    assert await worker_of(node) != first


async def test_the_daily_deal_is_one_attempt_each_and_sealed_until_its_day_ends(wire, own_node, not_near_midnight):
    node, path = own_node().start(), "/api/daily/vegas"
    await stock(node, "easy", "easy")
    racers = []
    for guest in [await wire.guest(node), await wire.account(node), await wire.account(node)]:
        # Each plays as if from an address of their own.
        await node.sql("DELETE FROM daily_addresses")
        [race_id] = {race["id"] for race in await asyncio.gather(*(wire.post(node, path, guest) for _ in range(3)))}
        racers.append(await wire.seat(node, race_id, guest))
        await racers[-1].send("ready")
        await racers[-1].until("state")
        await node.pass_time(race_id, 3)
    starts = [await racer.until("start") for racer in racers]
    assert starts[0]["view"] == starts[1]["view"]
    for racer, last_word in zip(racers, ("stop", "resign", "stop"), strict=True):
        await racer.send(last_word)
        await racer.until("end")

    [(seed,)] = await node.sql("SELECT seed FROM dailies")
    daily = await wire.get(node, path, guest)
    assert (daily["winnable"], daily["attempt"], [entry["race"] for entry in daily["board"]]) == (
        True,
        race_id,
        [race_id],
    )
    assert (await wire.post(node, path, guest))["id"] == race_id
    for method, tail in (("GET", "replay"), ("POST", "ghost"), ("POST", "analysis"), ("GET", "analysis")):
        assert_refused(await wire.request(node, method, f"/api/races/{race_id}/{tail}", guest), 409, "no_replay")
    pages = [
        path,
        "/daily/vegas",
        f"/api/players/{guest['id']}/races",
        *(f"/{page}/{race_id}" for page in ("race", "replay", "api/races")),
    ]
    texts = [(await wire.request(node, "GET", page, guest)).text for page in pages]
    assert seed not in str([texts, racers[1].heard, (await wire.watch(node, race_id)).heard])

    await node.sql(
        """WITH aged AS (UPDATE dailies SET day = day - 1), attempts AS (UPDATE daily_attempts SET day = day - 1)
           UPDATE races SET sealed_until = sealed_until - interval '1 day'"""
    )
    yesterday = await wire.get(node, f"{path}?day={datetime.now(UTC).date() - timedelta(days=1)}")
    assert yesterday["seed"] == (await wire.get(node, f"/api/races/{race_id}/replay"))["seed"] == seed
    assert (await wire.post(node, path, guest))["id"] != race_id


def test_no_attempt_runs_past_midnight():
    midnight = datetime(2027, 1, 1, tzinfo=UTC)

    def attempt(seconds_before):
        return _new_race(
            VARIANTS["vegas"], "x", None, Player("a", "A", False), midnight - timedelta(seconds=seconds_before)
        )

    race = attempt(300)
    assert race.waits_until + timedelta(seconds=race.countdown_s + race.time_limit_s) < midnight == race.sealed_until
    with pytest.raises(Refusal, match="closing"):
        attempt(50)
