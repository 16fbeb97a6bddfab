"""The service's clock runs on when Postgres's is set."""

import asyncio
import signal
import time

import pytest

from tests.rig.finishes import SEED, clear, one_move_from_clearing, result
from tests.rig.wire import eventually


@pytest.mark.parametrize("step_s", [-30, 30])
async def test_a_races_clock_runs_on_when_postgress_is_set(wire, postgres_with_a_clock, own_node, step_s):
    url, set_clock = postgres_with_a_clock
    early, other = (node.wait_until_up() for node in [own_node(DATABASE_URL=url).launch() for _ in range(2)])
    # A slow start is an outage, and has nothing to do with the clock.
    await early.sql("DELETE FROM outages")
    race_id, first, second, third = await wire.race(early, other, other, seed=SEED, time_limit_s=25)
    began = time.monotonic()
    await one_move_from_clearing(first, second)
    await clear(first)
    set_clock(step_s)
    [(shift_s,)] = await early.sql("SELECT extract(epoch FROM now())::float8 - $1", time.time())
    assert abs(shift_s - step_s) < 5
    room_id = await wire.room(early, first.who)
    [(age_s,)] = await early.sql(
        "SELECT $2 - extract(epoch FROM created_at)::float8 FROM races WHERE id = $1", room_id, time.time()
    )
    assert abs(age_s) < 10
    await eventually(lambda: early.sql("SELECT FROM service WHERE skew <> '0'"))

    late = await asyncio.to_thread(own_node(DATABASE_URL=url).start)
    third = await wire.seat(late, race_id, third.who)
    sent_after_s = time.monotonic() - began
    await third.send("move", n=1, m="draw")
    ok = await third.until("ok")
    assert sent_after_s - 0.1 < (ok["ms"] + ok["credit_ms"]) / 1000 < time.monotonic() - began + 3
    await clear(second)
    assert await result(first) == ("over", [1, 2, 3])
    assert not await early.sql("SELECT FROM outages")
    assert "can't store" not in early.log + other.log
    for node in (other, late):
        await asyncio.to_thread(node.stop)
    # A lone node with no racer goes back to Postgres's time.
    await eventually(lambda: early.sql("SELECT FROM service WHERE skew = '0'"))
    await wire.race(early)
    await asyncio.to_thread(early.stop)


async def seconds_ahead(wire, node):
    before = time.time()
    [told_ms] = (await wire.get(node, "/api/time")).values()
    return told_ms / 1000 - min(max(told_ms / 1000, before), time.time())


async def skew_becomes(node, skew_s):
    await eventually(lambda: node.sql("SELECT FROM service WHERE abs(extract(epoch FROM skew) - $1) < 2", skew_s))


@pytest.mark.parametrize("first_s", [-30, 30])
async def test_a_node_that_missed_one_step_takes_up_the_next(wire, postgres_with_a_clock, own_node, first_s):
    url, set_clock = postgres_with_a_clock
    absent, other = (node.wait_until_up() for node in [own_node(DATABASE_URL=url).launch() for _ in range(2)])
    await wire.race(absent)
    absent.process.send_signal(signal.SIGSTOP)
    set_clock(first_s)
    await skew_becomes(other, -first_s)
    other.kill()
    set_clock(first_s + 30)
    absent.process.send_signal(signal.SIGCONT)
    await skew_becomes(absent, -first_s - 30)
    assert abs(await seconds_ahead(wire, absent)) < 1
    await asyncio.to_thread(absent.stop)


async def test_a_node_that_starts_just_after_a_step_keeps_the_others_time(wire, postgres_with_a_clock, own_node):
    url, set_clock = postgres_with_a_clock
    early = own_node(DATABASE_URL=url).start()
    await wire.race(early)
    early.process.send_signal(signal.SIGSTOP)
    set_clock(30)
    late = own_node(DATABASE_URL=url).launch()
    await asyncio.sleep(1.5)
    early.process.send_signal(signal.SIGCONT)
    await asyncio.to_thread(late.wait_until_up)
    for node in (late, early):
        assert abs(await seconds_ahead(wire, node)) < 1
        await asyncio.to_thread(node.stop)
