"""The pool, the daily deal, and the worker that serves them."""

import asyncio
import os
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from types import SimpleNamespace

import asyncpg
import psutil
import pytest

from impatience_engine.bots import is_fair
from impatience_engine.solver import Verdict, solve
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player
from impatience_server.base.errors import Refusal
from impatience_server.cluster.outages import ServiceRecord
from impatience_server.daily.attempts import _new_race
from impatience_server.deals.pool import take_deal
from impatience_server.races.creation import new_match
from impatience_server.races.dealing import wake_races_waiting_for
from impatience_server.races.public import describe
from impatience_worker.needs import Demand, Needs
from tests.rig.events import organise
from tests.rig.house import WITH_A_WORKER
from tests.rig.leagues import League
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


async def node_with_an_idle_worker(own_node):
    node = own_node().start()
    await node.sql("UPDATE nodes SET has_worker = true")
    return node


async def gathered(wire, node, **terms):
    """The id of a race that two people are ready for, and their sockets."""
    guests = [await wire.guest(node) for _ in range(2)]
    race_id = await wire.room(node, guests[0], variant="vegas", **terms)
    racers = [await wire.seat(node, race_id, guest) for guest in guests]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("state", lambda state: [seat["status"] for seat in state["race"]["seats"]] == ["ready"] * 2)
    return race_id, racers


async def deliver(node, grade):
    """Adds a deal as a worker does."""
    await stock(node, grade)
    database = await asyncpg.connect(node.database_url)
    await wake_races_waiting_for(database, "vegas", grade)
    await database.close()


async def test_a_race_waits_for_the_kind_of_deal_that_it_asked_for_and_says_so(wire, own_node):
    node = await node_with_an_idle_worker(own_node)
    await stock(node, "easy")
    idle = await wire.room(node, await wire.guest(node), variant="vegas")
    (fair_id, [fair, _]), (hard_id, [hard, _]) = await gathered(wire, node), await gathered(wire, node, deal="hard")
    for race_id in (fair_id, hard_id):
        await node.pass_time(race_id, 2 * 24 * 3600)
        race = await wire.get(node, f"/api/races/{race_id}")
        assert (race["status"], race["awaits_deal"], race["fair"], race["winnable"]) == ("waiting", True, False, None)

    for racer, grade, facts in ((fair, "fair", (True, "easy")), (hard, "hard", (False, "hard"))):
        await deliver(node, grade)
        race = (await racer.until("start"))["race"]
        assert (race["fair"], race["grade"], race["winnable"], race["awaits_deal"]) == (*facts, True, False)
    assert (await wire.get(node, f"/api/races/{idle}"))["awaits_deal"]

    # A worker of the last release can't choose a fair deal, so nobody waits for one.
    await node.sql("UPDATE nodes SET schema = 23")
    race = await wire.post(node, "/api/races", fair.who, variant="vegas")
    assert (race["fair"], race["grade"], race["awaits_deal"]) == (False, "easy", False)
    # It can prove one, though.
    assert (await wire.post(node, "/api/races", fair.who, variant="vegas"))["awaits_deal"]


async def test_a_newcomer_takes_only_a_deal_that_no_gathered_race_is_waiting_for(wire, own_node):
    node = await node_with_an_idle_worker(own_node)
    (first_id, [first, _]), (second_id, [second, _]) = await gathered(wire, node), await gathered(wire, node)

    async def is_a_new_room_served():
        return (await wire.post(node, "/api/races", await wire.guest(node), variant="vegas"))["fair"]

    await stock(node, "fair")
    assert not await is_a_new_room_served()
    for race_id in (second_id, first_id):
        await node.pass_time(race_id, 5)
    await first.until("start")
    assert (await wire.get(node, f"/api/races/{second_id}"))["awaits_deal"]
    await stock(node, "fair", "fair")
    assert await is_a_new_room_served()
    await node.pass_time(second_id, 5)
    assert (await second.until("start"))["race"]["fair"]


async def test_both_runs_of_a_leagues_match_wait_for_one_deal(wire, own_node):
    node = await node_with_an_idle_worker(own_node)
    league = await League.start(wire, node, 2, variant="vegas", deal="fair")
    ann, bob = league.entrants

    async def waiting(who):
        run = (await league.ask(who)).json()
        assert run["awaits_deal"]
        racer = await wire.seat(node, run["id"], who)
        racer.race = run["id"]
        return racer

    # Bob's run waits for Ann's first, which she leaves, and her second then waits for his.
    left, bobs = await waiting(ann), await waiting(bob)
    await left.send("leave")
    await left.close_code()
    racers = [bobs, await waiting(ann)]
    await stock(node, *["fair"] * 3)
    dealt = []
    for racer in racers:
        await racer.send("ready")
        dealt.append((await racer.until("start"))["race"])
    assert dealt[0]["commitment"] == dealt[1]["commitment"]
    assert len(await node.sql("SELECT FROM deals")) == 2


async def test_races_and_the_day_wait_for_a_worker_whose_node_may_only_be_restarting(wire, own_node, not_near_midnight):
    restarting = await node_with_an_idle_worker(own_node)
    node = own_node().start()
    await asyncio.to_thread(restarting.stop)
    assert not await node.sql("SELECT FROM nodes WHERE has_worker")
    race_id, [racer, _] = await gathered(wire, node)
    assert_refused(await wire.request(node, "POST", "/api/daily/vegas", racer.who), 409, "no_deal_yet")
    assert (await wire.get(node, f"/api/races/{race_id}"))["awaits_deal"]
    await node.sql("UPDATE node_faults SET began = began - interval '6 min', ended = ended - interval '6 min'")
    await node.pass_time(race_id, 5)
    assert (await racer.until("start"))["race"]["winnable"] is None


async def test_the_day_is_not_given_another_deal_while_a_fair_one_may_come(wire, own_node, not_near_midnight):
    node = await node_with_an_idle_worker(own_node)
    await stock(node, "easy")
    assert_refused(await wire.request(node, "POST", "/api/daily/vegas", await wire.guest(node)), 409, "no_deal_yet")
    assert not await node.sql("SELECT FROM dailies")


async def test_a_waiting_race_is_dealt_and_not_called_fair_once_no_worker_is_left(wire, own_node):
    node = await node_with_an_idle_worker(own_node)
    race_id, [racer, _] = await gathered(wire, node)
    await node.sql("UPDATE nodes SET has_worker = false")
    await node.pass_time(race_id, 5)
    race = (await racer.until("start"))["race"]
    assert (race["fair"], race["winnable"], race["awaits_deal"]) == (False, None, False)


def rated_match_without_a_deal():
    now = datetime(2027, 1, 1, tzinfo=UTC)
    race = new_match(VARIANTS["vegas"], [Player(name, name, False) for name in "ab"], now, is_rated=True)
    for seat in race.seats:
        race.ready(seat)
    return race


def pass_time(race, seconds, present="ab"):
    race.now += timedelta(seconds=seconds)
    race.service = ServiceRecord(alive_at=race.now, stored_until={"node": race.now})
    for seat in race.seats:
        seat.node_id = "node" if seat.player.id in present else None
    race.advance()


def test_no_deadline_runs_while_a_match_waits_and_the_countdown_is_whole_afterwards():
    race = rated_match_without_a_deal()
    pass_time(race, 600)
    assert (race.status, describe(race).ready_by) == ("waiting", None)
    for _ in range(2):
        race.wants_deal = False
        pass_time(race, 1)
        assert (race.status, race.next_deadline()) == ("countdown", race.now + timedelta(seconds=3))
        # This is how a deal is withdrawn when Postgres restarts.
        race.wants_deal = True
        pass_time(race, 600)
        assert race.status == "waiting"


def test_nobody_is_blamed_for_giving_up_on_a_deal():
    left, gone = rated_match_without_a_deal(), rated_match_without_a_deal()
    left.leave(left.seats[0])
    pass_time(gone, 1, present="a")
    assert gone.status == "waiting"
    pass_time(gone, 30, present="a")
    assert [(race.status, race.absent) for race in (left, gone)] == [("aborted", [])] * 2


async def test_a_heat_waits_for_one_fair_deal(wire, own_node):
    node = await node_with_an_idle_worker(own_node)
    path, organiser, entrants = await organise(wire, node, 2, format="time_trial", variant="vegas", rounds=1)
    await wire.post(node, f"{path}/start", organiser)
    racers = []
    for who in entrants:
        [(race_id,)] = await eventually(partial(node.sql, "SELECT race_id FROM seats WHERE player_id = $1", who["id"]))
        racers.append(await wire.seat(node, race_id, who))
        await racers[-1].send("ready")
    for racer in racers:
        await racer.until("state", lambda state: state["race"]["awaits_deal"])
    await stock(node, "fair", "fair")
    first, second = [(await racer.until("start"))["race"] for racer in racers]
    assert (first["fair"], first["awaits_deal"], first["commitment"]) == (True, False, second["commitment"])
    assert len(await node.sql("SELECT FROM deals")) == 1


async def test_a_rush_on_an_empty_pool_gets_fair_deals_and_so_does_the_day(wire, own_node, not_near_midnight):
    node = own_node(**WITH_A_WORKER).start()
    guest = await wire.guest(node)
    racers = []
    for _ in range(5):
        racers.append(await wire.seat(node, await wire.room(node, guest, variant="klondike-1", seats=1), guest))
        await racers[-1].send("ready")
    assert [(await racer.until("start"))["race"]["fair"] for racer in racers] == [True] * 5
    assert (await wire.post(node, "/api/daily/klondike-1", guest))["fair"]
    assert (await wire.get(node, "/api/daily/klondike-1"))["fair"]
    seeds = {seed for (seed,) in await node.sql("SELECT seed FROM races")}
    assert [is_fair("klondike-1", seed) for seed in seeds] == [True] * 6


def test_the_pool_grows_to_a_days_demand_and_fills_with_fair_deals_first(monkeypatch):
    needs, demand = Needs(2), Demand()
    assert {needs.next_shelf()[1] for _ in range(50)} == {"fair"}
    for notification in ["vegas fair 1"] * 150 + ["", "backbone fair 0"]:
        demand.hear(notification)
    assert demand.missed() == [("backbone", "fair")]
    needs.recent = demand.recent()
    needs.stock.update({("vegas", "fair"): 149, ("backbone", "fair"): 6})
    assert (needs.lacks("vegas", "fair"), needs.lacks("backbone", "fair")) == (True, False)
    tomorrow = time.monotonic() + 24 * 3600 + 1
    monkeypatch.setattr("impatience_worker.needs.time", SimpleNamespace(monotonic=lambda: tomorrow))
    needs.recent = demand.recent()
    assert not needs.lacks("vegas", "fair")


async def test_the_worker_proves_deals_for_an_event_sleeps_when_done_and_dies_with_its_node(wire, own_node):
    node = own_node(IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0").start()
    first = await worker_of(node)
    first.kill()
    path, organiser, _ = await organise(wire, node, 2, variant="klondike-1", deal="winnable")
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
    picked = {Needs(1).next_shelf()[0] for _ in range(200)}
    assert "klondike-3" in picked
    assert "draw-two" not in picked


def test_the_hunt_for_a_rare_grade_doesnt_keep_a_tournament_from_stocking_up():
    needs = Needs(1)
    for variant in VARIANTS:
        needs.stock.update({(variant, kind): 1 for kind in ("easy", "medium", "hard")})
        needs.stock.update({(variant, "winnable"): 3, (variant, "fair"): 3})
    needs.stock.subtract([("vegas", "easy"), ("vegas", "winnable")])
    needs.stock.update([("vegas", "hard"), ("vegas", "winnable")])
    needs.booked["backbone", "fair"] = 8
    assert needs.grades_wanted("vegas") == {"easy"}
    assert {needs.next_shelf() for _ in range(100)} == {("vegas", "winnable"), ("backbone", "fair")}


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
    assert len(await node.sql("SELECT FROM deals")) == 1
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
