"""A racer's distance from the server doesn't decide a race."""

import asyncio
import random
import subprocess
import sys
import time
from contextlib import asynccontextmanager
from itertools import count, pairwise
from pathlib import Path
from types import SimpleNamespace

import asyncpg
import pytest
from hypothesis import given
from hypothesis import strategies as st

from impatience_engine import Game
from impatience_engine.fair_play import judge
from impatience_engine.moves import parse_move
from impatience_engine.packing import pack_move
from impatience_engine.race import credit_for_wait
from impatience_server.net.distance import Distance, passed_on
from impatience_server.net.pulse import Pulse
from tests.engine.tables import winning_game
from tests.rig.link import link_to
from tests.rig.processes import environment
from tests.rig.replays import verified_replay
from tests.rig.wire import Wire, eventually

SEED, WIN = winning_game("klondike-1")
FIRST_RELEASE = "5ce2f07"


@pytest.fixture
def proxied(own_node):
    """A node that takes a link for a proxy. To any other, a link's delay is only that of late answers."""
    return own_node(IMPATIENCE_TRUSTED_PROXIES="127.0.0.1").start()


class Claiming(Wire):
    """Its sockets come with this `X-Client-Rtt`, if any."""

    def __init__(self, figure):
        super().__init__()
        self._headers = {"x-client-rtt": figure} if figure else {}

    async def socket(self, node, path, who=None):
        return await super().socket(node, path, who, self._headers)


@asynccontextmanager
async def far_from(node, round_trip_s, jitter_s=0):
    async with link_to(node) as link:
        link.round_trip_s, link.jitter_s = round_trip_s, jitter_s
        yield SimpleNamespace(url=f"http://127.0.0.1:{link.port}")


async def play(racer, game, moves, look_s):
    """Like a person: wait to see each new card, look at it, and otherwise play on. Returns the last answer."""
    for move in moves:
        if game.showed_new_card:
            if game.moves > racer.state["n"]:
                await racer.until("ok", n=game.moves)
            await asyncio.sleep(look_s)
        game.play(move)
        await racer.send("move", n=game.moves, m=move)
    return await racer.until("ok", n=game.moves)


def waits_in(moves):
    game, waits = Game("klondike-1", SEED), 0
    for move in moves:
        waits += game.showed_new_card
        game.play(move)
    return waits


@pytest.mark.long
async def test_a_far_racer_who_plays_faster_wins_though_they_clear_later(wire, proxied, tmp_path):
    node = proxied
    async with far_from(node, 0.01) as near, far_from(node, 0.2, jitter_s=0.02) as far:
        race_id, desk, phone = await wire.race(near, far, seed=SEED)
        clearing = asyncio.create_task(play(desk, Game("klondike-1", SEED), WIN, look_s=0.28))
        game = Game("klondike-1", SEED)
        before = await play(phone, game, WIN[:40], look_s=0.16)
        await phone.connection.close()
        phone = await wire.seat(far, race_id, phone.who)
        assert phone.state["race"]["seats"][1]["credit_ms"] == before["credit_ms"] > 0
        far_ok, near_ok = await play(phone, game, WIN[40:], look_s=0.16), await clearing
        seats = (await desk.until("end"))["race"]["seats"]

    assert far_ok["ms"] + far_ok["credit_ms"] > near_ok["ms"] + near_ok["credit_ms"]
    assert [(seat["place"], seat["time_ms"]) for seat in seats] == [(2, near_ok["ms"]), (1, far_ok["ms"])]
    assert [seat["credit_ms"] for seat in seats] == [near_ok["credit_ms"], far_ok["credit_ms"]]
    assert 180 * waits_in(WIN) <= far_ok["credit_ms"] <= 300 * waits_in(WIN)
    replay = await verified_replay(wire, node, race_id)
    assert replay["seats"][1]["credit_ms"] == far_ok["credit_ms"]

    (tmp_path / "replay.json").write_bytes((await wire.request(node, "GET", f"/api/races/{race_id}/replay")).content)
    assert first_release(tmp_path, "verify", "replay.json").returncode == 0


def first_release(directory, *arguments):
    folders = ["engine", "protocol", "client", "server", "cli"]
    archive = subprocess.check_output(["git", "archive", FIRST_RELEASE, *folders], cwd=Path(__file__).parents[3])
    subprocess.run(["tar", "x"], input=archive, cwd=directory, check=True)
    command = [sys.executable, "-m", "impatience_cli", *arguments]
    return subprocess.run(command, cwd=directory, env=environment(PYTHONPATH=":".join(folders)))


async def test_only_the_move_after_a_new_card_earns_and_at_most_300_ms(wire, proxied):
    async with far_from(proxied, 0.4) as far:
        _, racer = await wire.race(far, seed=SEED)
        earned = []
        # The deal and the first draw are waits. The undo, and the draw of a card seen before, are not.
        for n, move in enumerate(["draw", "undo", "draw", "draw"], 1):
            await asyncio.sleep(0.1)
            await racer.send("move", n=n, m=move)
            earned.append((await racer.until("ok"))["credit_ms"])
    assert earned == [300, 600, 600, 600]


async def earned_by_a_look(node, figure):
    """The credit of a move after a new card, when every answer is 200 ms late and TCP's are not."""
    wire = Claiming(figure)
    try:
        async with far_from(node, 0.2) as far:
            race_id, racer = await wire.race(far, seed=SEED)
            await play(racer, Game("klondike-1", SEED), ["draw"], look_s=0.4)
    finally:
        await wire.close()
    [(is_unproved,)] = await node.sql("SELECT is_distance_unproved FROM seats WHERE race_id = $1", race_id)
    return racer.all("ok")[0]["credit_ms"], is_unproved


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells TCP's least round trip")
async def test_late_pongs_earn_nothing_whatever_a_visitor_claims(node):
    for credit_ms, is_unproved in await asyncio.gather(*(earned_by_a_look(node, each) for each in (None, "200000"))):
        assert (credit_ms <= 2, is_unproved) == (True, False)


async def test_behind_a_trusted_proxy_its_figure_is_the_cap_if_it_has_one(proxied):
    near, far, unknown = await asyncio.gather(*(earned_by_a_look(proxied, each) for each in ("3000", "300000", None)))
    assert (3 <= near[0] <= 5, far[0] >= 200, unknown[0] >= 200) == (True, True, True)
    assert [is_unproved for _, is_unproved in (near, far, unknown)] == [False, False, True]


@pytest.mark.parametrize(
    ("headers", "figure"),
    [(["12"], 12), (["900000, 12"], 12), (["900000", "12"], 12), (["0"], 0)]
    + [(headers, None) for headers in ([], [""], ["-5"], ["1e9"], ["²"], ["9" * 5000])],
)
def test_a_proxys_figure_is_its_last_whole_number(headers, figure):
    assert passed_on(headers)() == (None if figure is None else Distance(figure / 1000))


async def test_a_quick_play_of_a_new_card_caps_what_late_pongs_earn_after_a_reconnect_too(wire, proxied):
    seed = next(seed for seed in map(str, count()) if "w>f" in after_a_draw(seed).legal_moves())
    async with link_to(proxied) as link:
        link.round_trip_s = 0.3
        far = SimpleNamespace(url=f"http://127.0.0.1:{link.port}")
        race_id, racer = await wire.race(far, seed=seed)
        await asyncio.sleep(1)
        link.round_trip_s, game = 0, Game("klondike-1", seed)
        began = time.monotonic()
        await play(racer, game, ["draw"], look_s=0)
        await racer.send("move", n=2, m="w>f")
        await racer.send("move", n=3, m="draw")
        before = await racer.until("ok", n=3)
        # That took as long as the quick play and the last commit together. Jitter may add 80 ms, and rounding 2.
        most_ms = (time.monotonic() - began) * 1000 + 82
        await asyncio.sleep(0.5)
        await racer.send("move", n=4, m="draw")
        after = await racer.until("ok", n=4)
        link.round_trip_s = 0.3
        again = await wire.seat(far, race_id, racer.who)
        await asyncio.sleep(0.5)
        await again.send("move", n=5, m="draw")
        assert (await again.until("ok"))["credit_ms"] - after["credit_ms"] <= most_ms
    assert racer.all("ok")[0]["credit_ms"] == 300
    assert after["credit_ms"] - before["credit_ms"] <= most_ms


def after_a_draw(seed):
    game = Game("klondike-1", seed)
    game.play("draw")
    return game


async def test_a_nodes_wait_to_commit_is_credited(wire, node):
    race_id, racer = await wire.race(node, seed=SEED)
    blocker = await asyncpg.connect(node.database_url)
    async with blocker.transaction():
        await blocker.execute("SELECT FROM seats WHERE race_id = $1 FOR UPDATE", race_id)
        await racer.send("move", n=1, m="draw")
        # The wait begins when the node has read the move.
        await racer.send("ping")
        await racer.until("pong")
        await asyncio.sleep(0.35)
    await blocker.close()
    before = await racer.until("ok")
    await asyncio.sleep(0.15)
    await racer.send("move", n=2, m="draw")
    assert (await racer.until("ok"))["credit_ms"] - before["credit_ms"] == 300


def timed(chance, feigned_ms):
    """A near racer's clear, on a clock that is credited so much for each wait."""
    game, ms = Game("klondike-1", SEED), 0
    for move in WIN:
        pause_ms = chance.randint(400, 700)
        ms += pause_ms - credit_for_wait(feigned_ms, pause_ms) * game.showed_new_card
        game.play(move)
        yield ms, move


def test_unproved_credit_is_flagged_if_the_reactions_do_not_fit_it():
    def flagged(feigned_ms, doubts_credit):
        clears = (timed(random.Random(seed), feigned_ms) for seed in range(20))
        return sum("lag" in judge("klondike-1", SEED, each, doubts_credit=doubts_credit).flags for each in clears)

    # A clear has only a few reactions to judge by, so some cheats pass.
    assert flagged(300, doubts_credit=True) >= 15
    assert flagged(0, doubts_credit=True) == flagged(300, doubts_credit=False) == 0


async def test_a_rated_win_by_feigned_distance_is_held_behind_a_proxy_with_no_figure(wire, proxied):
    accounts = [await wire.account(proxied) for _ in range(2)]
    race_id, cheat, honest = await wire.match(proxied, accounts, "klondike-1", rated=True)
    *moves, _ = timed(random.Random(0), 300)
    packed = b"".join(pack_move(parse_move(move), ms - last) for (last, _), (ms, move) in pairwise([(0, ""), *moves]))
    last_ms, seat = moves[-1][0], "WHERE race_id = $1 AND player_id = $2"
    await proxied.sql("UPDATE races SET seed = $2 WHERE id = $1", race_id, SEED)
    played = f"UPDATE seats SET recent_moves = $3, n = $4, last_move_ms = $5, credit_ms = 13100 {seat}"
    await proxied.sql(played, race_id, cheat.who["id"], packed, len(moves), last_ms)
    await proxied.pass_time(race_id, last_ms // 1000 + 14)
    cleared = f"UPDATE seats SET status = 'cleared', peak = 52, time_ms = $3, done_ms = $3 {seat}"
    await proxied.sql(cleared, race_id, honest.who["id"], last_ms + 12_000)
    cheat = await wire.seat(proxied, race_id, cheat.who)
    await cheat.send("move", n=len(WIN), m=WIN[-1])
    await cheat.until("end")
    cases = await proxied.sql("SELECT player_id, kind, holds_result FROM cases")
    assert [*map(tuple, cases)] == [(cheat.who["id"], "lag", True)]
    assert not await proxied.sql("SELECT FROM seats WHERE rating IS NOT NULL")


async def test_tapping_through_the_stock_unseen_earns_nothing(wire, proxied):
    async with far_from(proxied, 0.2) as far:
        _, racer = await wire.race(far, seed=SEED)
        await racer.send_moves(["draw"] * 20)
        await racer.until("ok", n=20)
    oks = racer.all("ok")
    for earlier, later in pairwise(oks):
        assert later["credit_ms"] == earlier["credit_ms"] or later["ms"] - earlier["ms"] >= 150
    assert oks[-1]["credit_ms"] <= 600


async def test_the_last_seat_plays_on_until_its_own_clock_reaches_the_clear(wire, node, other_node):
    race_id, desk, phone = await wire.race(node, other_node, seed=SEED)
    await node.sql("UPDATE seats SET credit_ms = 1500 WHERE race_id = $1 AND player_id = $2", race_id, phone.who["id"])
    phone = await wire.seat(other_node, race_id, phone.who)
    await desk.send_moves(WIN)
    cleared_ms = (await desk.until("ok", n=len(WIN)))["ms"]
    assert (await phone.until("progress", status="cleared"))["done_ms"] == cleared_ms
    seats = (await phone.until("end"))["race"]["seats"]
    assert [(seat["status"], seat["done_ms"]) for seat in seats] == [
        ("cleared", cleared_ms),
        ("unfinished", cleared_ms),
    ]
    [(lasted_ms,)] = await node.sql(
        "SELECT extract(epoch FROM ended_at - started_at) * 1000 FROM races WHERE id = $1", race_id
    )
    assert lasted_ms >= cleared_ms + 1500


async def test_a_delayed_spectator_gets_a_move_no_sooner_than_the_delay_after_it_arrived(wire, node):
    race_id, racer = await wire.race(node, spectate="open", delay_s=1)
    await node.pass_time(race_id, 10)
    await node.sql("UPDATE seats SET credit_ms = 5000 WHERE race_id = $1", race_id)
    racer, watcher = await wire.seat(node, race_id, racer.who), await wire.watch(node, race_id)
    sent_at = time.monotonic()
    await racer.send("move", n=1, m="draw")
    assert (await watcher.until("move"))["ms"] == (await racer.until("ok"))["ms"]
    assert time.monotonic() - sent_at >= 0.98


async def test_spectators_get_every_move_once_while_earlier_ones_are_shelved(wire, node, other_node):
    race_id, racer = await wire.race(node, spectate="open", seed=SEED)
    watcher, moves = await wire.watch(other_node, race_id), ["draw", "undo"] * 50
    await racer.send_moves(moves[:70])
    await racer.until("ok", n=70)
    await eventually(
        lambda: node.sql("SELECT FROM earlier_moves JOIN seats ON id = seat_id WHERE race_id = $1", race_id)
    )
    await racer.send_moves(moves[70:], 71)
    await racer.until("ok", n=100)
    await watcher.until("move", n=100)
    assert [(move["n"], move["ms"]) for move in watcher.all("move")] == [(ok["n"], ok["ms"]) for ok in racer.all("ok")]
    assert (await wire.seat(other_node, race_id, racer.who)).state["n"] == 100


def measured(samples_ms, *tcp_ms):
    pulse, now = Pulse(0), 0.0
    pulse.tcp_distance = lambda: Distance(*tcp_ms) if tcp_ms else None
    pulse.start_measuring()
    for sample_ms in samples_ms:
        payload = pulse.ping(now)[2:]
        now += (sample_ms + 0.5) / 1000
        pulse.take_pong(b"unasked", now - 0.0001)
        pulse.take_pong(payload, now)
    return pulse.round_trip_ms


@given(st.integers(1, 300), st.lists(st.integers(300, 9000), max_size=7), st.randoms())
def test_slow_pongs_in_a_minority_do_not_raise_the_estimate(true_ms, slow_ms, chance):
    samples = [true_ms] * 8 + slow_ms
    chance.shuffle(samples)
    assert measured(samples) == true_ms


@given(st.integers(1, 300), st.integers(0, 3000))
def test_pongs_that_are_all_late_add_nothing(true_ms, late_ms):
    assert measured([true_ms + late_ms] * 15, true_ms) == true_ms


@given(st.integers(1, 300), st.lists(st.integers(0, 3000), min_size=1, max_size=20))
def test_pongs_that_feign_jitter_add_at_most_the_slack(true_ms, late_ms):
    assert measured([true_ms + each for each in late_ms], true_ms) <= true_ms + min(true_ms * 2 / 3 + 1, 80)


@given(st.integers(1, 300), st.lists(st.integers(0, 3000), min_size=1, max_size=20))
def test_pongs_that_feign_jitter_add_nothing_that_tcp_does_not_see(true_ms, late_ms):
    assert measured([true_ms + each for each in late_ms], true_ms, true_ms) == true_ms


@pytest.mark.parametrize("each_way_ms", [20, 40])
def test_jitter_costs_under_half_a_second_in_backbones_73_waits(each_way_ms):
    chance = random.Random(1)
    samples = [round(200 + sum(chance.uniform(-each_way_ms, each_way_ms) for _ in range(2))) for _ in range(5 + 73)]
    estimates = (measured(samples[:taken], min(samples[:taken])) for taken in range(5, len(samples)))
    assert abs(sum(200 - estimate for estimate in estimates)) < 500
