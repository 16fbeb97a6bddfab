"""A Postgres that neither answers nor hangs up."""

import asyncio
import time

import asyncpg
import pytest

from tests.rig.faults import health_becomes
from tests.rig.link import linked_to_postgres
from tests.rig.wire import assert_refused, eventually


async def within_10_s(answer):
    began = time.monotonic()
    result = await answer
    assert time.monotonic() - began < 10
    return result


def requests(wire, node, race_id, who, **options):
    """Several times as many as the node has connections."""
    asked = [("POST", "/api/guests"), ("GET", "/api/me"), ("GET", f"/api/races/{race_id}"), ("GET", "/api/races")]
    asked += [("POST", "/api/daily/vegas"), ("GET", "/api/tournaments"), ("GET", "/healthz")]
    return [wire.request(node, method, path, who, **options) for method, path in asked * 6]


async def test_every_request_and_move_is_answered(wire, own_node, database_url):
    async with linked_to_postgres(own_node, database_url) as (node, link):
        race_id, racer = await wire.race(node)
        seeker = await wire.socket(node, "/ws/lobby", await wire.guest(node))
        await seeker.assert_silent()
        link.flowing.clear()
        await racer.send("move", n=1, m="draw")
        await seeker.send("seek", variant="vegas")

        async def ask(after_s):
            await asyncio.sleep(after_s)
            for answer in await within_10_s(asyncio.gather(*requests(wire, node, race_id, racer.who))):
                assert_refused(answer, 503, "unavailable")

        async def connect(path):
            await asyncio.sleep(3.5)
            await within_10_s((await wire.socket(node, path, racer.who)).assert_closed(1012, "unavailable"))

        await asyncio.gather(
            *(within_10_s(each.assert_closed(1012, "unavailable")) for each in (racer, seeker)),
            *(connect(path) for path in (f"/ws/race/{race_id}", f"/ws/watch/{race_id}", "/ws/lobby")),
            ask(0),
            ask(3.5),
        )
        assert not racer.all("ok")
        link.flowing.set()
        await health_becomes(wire, node, 200)
        assert (await wire.seat(node, race_id, racer.who)).state["race"]["status"] == "running"
        await asyncio.to_thread(node.stop)


async def test_requests_are_answered_when_they_are_stuck_and_the_heartbeat_is_not(wire, own_node):
    node = own_node().start()
    blocker = await asyncpg.connect(node.database_url)
    try:
        await blocker.execute("BEGIN; LOCK tokens")
        asked = (wire.request(node, "POST", "/api/guests") for _ in range(30))
        for answer in await within_10_s(asyncio.gather(*asked)):
            assert_refused(answer, 503, "unavailable")
    finally:
        await blocker.close()
    await wire.guest(node)


@pytest.mark.parametrize("frozen_for_s", [0.3, 3.5])
async def test_sigterm_answers_the_stuck_requests_and_logs_no_traceback(wire, own_node, database_url, frozen_for_s):
    async with linked_to_postgres(own_node, database_url) as (node, link):
        race_id, racer = await wire.race(node)
        _, slow = await asyncio.open_connection("127.0.0.1", node.port)
        slow.write(b"POST /api/guests HTTP/1.1\r\nhost: x\r\ncontent-length: 100\r\n\r\n{")
        link.flowing.clear()
        await racer.send("move", n=1, m="draw")
        await asyncio.sleep(frozen_for_s - 0.3)
        sent = asyncio.Semaphore(0)

        async def trace(event, _):
            if event == "http11.send_request_body.complete":
                sent.release()

        asked = requests(wire, node, race_id, racer.who, extensions={"trace": trace})
        asking = asyncio.gather(*asked)
        for _ in asked:
            await sent.acquire()
        # Connections are taken in order, so the node has read them all when it answers a newer one.
        reader, last = await asyncio.open_connection("127.0.0.1", node.port)
        last.write(b"GET /api/time HTTP/1.1\r\nhost: x\r\n\r\n")
        await reader.readline()
        last.close()
        node.process.terminate()
        assert await asyncio.to_thread(node.process.wait, 10) == 0
        assert {answer.status_code for answer in await asking} == {503}
        node.assert_log_is_clean()
        slow.close()


@pytest.mark.long
async def test_the_worker_notices_a_vanished_host_and_takes_up_its_work_again(wire, own_node, database_url):
    settings = {"IMPATIENCE_WORKER": "on", "IMPATIENCE_DEAL_POOL": "0"}
    async with linked_to_postgres(own_node, database_url, **settings) as (node, link):
        host = await wire.guest(node)
        race_id = await wire.room(node, host, seats=2, variant="vegas", seed="house", bots=["hard"])
        racer = await wire.seat(node, race_id, host)
        await racer.send("ready")
        await eventually(lambda: node.sql("SELECT FROM seats WHERE n > 0"))

        link.vanish()
        began = time.monotonic()
        await eventually(lambda: asyncio.to_thread(lambda: "the worker has lost the database" in node.log))
        assert time.monotonic() - began < 15

        racer = await wire.seat(node, race_id, host)
        await racer.send("stop")
        await racer.until("end")
        await wire.post(node, f"/api/races/{race_id}/analysis", host)
        await wire.room(node, host, deal="winnable")

        async def is_analysed():
            return (await wire.get(node, f"/api/races/{race_id}/analysis"))["status"] == "done"

        await eventually(is_analysed)
        await eventually(lambda: node.sql("SELECT WHERE NOT EXISTS (SELECT FROM races WHERE wants_deal)"))
        await asyncio.to_thread(node.stop)
