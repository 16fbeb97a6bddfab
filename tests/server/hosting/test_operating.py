"""Several nodes, load, metrics and logs."""

import asyncio
import json
import signal
from types import SimpleNamespace

import psutil
from prometheus_client.parser import text_string_to_metric_families

from tests.rig.processes import free_port
from tests.rig.wire import assert_refused, eventually


def is_gone(process):
    return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE


async def test_workers_share_a_port_and_a_bus_are_replaced_and_go_with_their_parent(wire, own_node):
    node = own_node("--workers", 2).start()
    parent = psutil.Process(node.process.pid)

    def workers():
        return [child for child in parent.children() if "impatience_server.run.supervisor" in child.cmdline()]

    [(at_first,)] = await eventually(lambda: node.sql("SELECT array_agg(id) FROM nodes HAVING count(*) = 2"))
    first, second = workers()
    second.suspend()
    race_id, racer = await wire.race(node)
    second.resume()
    first.kill()
    await racer.close_code()
    racer = await wire.seat(node, race_id, racer.who)
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")
    await eventually(lambda: node.sql("SELECT FROM nodes WHERE id <> ALL($1)", at_first))
    assert len(workers()) == 2
    assert first not in workers()

    family = parent.children(recursive=True)
    [valkey] = [process for process in family if "valkey" in process.name() or "redis" in process.name()]
    valkey.parent().kill()

    async def has_a_new_valkey():
        return is_gone(valkey) and len(parent.children(recursive=True)) == len(family)

    await eventually(has_a_new_valkey)
    family = parent.children(recursive=True)
    node.kill()
    await racer.assert_closed(1012, "unavailable")

    async def have_all_gone():
        return all(map(is_gone, family))

    await eventually(have_all_gone)


async def test_workers_stop_cleanly(wire, own_node):
    node = own_node("--workers", 2).start()
    _, racer = await wire.race(node)
    await eventually(lambda: node.sql("SELECT FROM nodes HAVING count(*) = 2"))
    family = psutil.Process(node.process.pid).children(recursive=True)
    await asyncio.gather(asyncio.to_thread(node.stop, signal.SIGINT), racer.assert_closed(1012, "unavailable"))
    assert all(map(is_gone, family))


async def test_nodes_with_no_bus_between_them_say_so(wire, own_node, node):
    alone = [own_node().launch() for _ in range(2)]

    async def notices():
        return (await wire.get(alone[0], "/healthz"))["unheard_nodes"] == 1

    for each in alone:
        each.wait_until_up()
    await eventually(notices)
    assert "REDIS_URL" in alone[0].log
    assert (await wire.get(node, "/healthz"))["unheard_nodes"] == 0


async def test_a_saturated_node_refuses_new_races_and_plays_the_running_ones(wire, own_node):
    node = own_node(IMPATIENCE_SHED_LOAD="on").start()
    _, racer = await wire.race(node)

    def open_room():
        return wire.request(node, "POST", "/api/races", racer.who, json={"variant": "vegas"})

    async def starve():
        node.process.send_signal(signal.SIGSTOP)
        await asyncio.sleep(0.8)
        node.process.send_signal(signal.SIGCONT)
        health, answer = await asyncio.gather(wire.get(node, "/healthz"), open_room())
        return health["saturated"] and not answer.is_success and answer

    assert_refused(await eventually(starve, pause_s=0), 429, "busy")
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")

    async def is_admitted():
        return (await open_room()).is_success

    await eventually(is_admitted)


async def test_metrics_have_their_own_port_and_logs_name_the_race(wire, own_node):
    port = free_port()
    node = own_node(IMPATIENCE_METRICS_PORT=str(port), IMPATIENCE_LOG_FORMAT="JSON").start()
    race_id, racer = await wire.race(node)
    await racer.send_moves(["draw"] * 5)
    await racer.send("stop")
    await racer.until("end")
    text = (await wire.request(SimpleNamespace(url=f"http://127.0.0.1:{port}"), "GET", "/metrics")).text
    values = {sample.name: sample.value for family in text_string_to_metric_families(text) for sample in family.samples}
    assert [values[f"impatience_{name}"] for name in ("moves_total", "sockets", "races", "deal_pool")] == [5, 1, 1, 0]
    assert values["impatience_commit_seconds_count"] > 0
    assert "impatience_loop_lag_seconds_count" in values
    assert (await wire.request(node, "GET", "/metrics")).status_code == 404
    entries = [json.loads(line) for line in node.log.splitlines()]
    assert [entry["event"] for entry in entries if entry.get("race") == race_id] == ["race running", "race over"]
