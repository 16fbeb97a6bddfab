"""A change that is asked for again with the same `Idempotency-Key`."""

import asyncio
import uuid
import zlib

import asyncpg
import pytest

from impatience_client import Client
from impatience_server.base.background import Background
from impatience_server.base.database import open_pool
from impatience_server.base.errors import Code, Refusal
from impatience_server.base.limits import Rate
from impatience_server.repeats import answers
from impatience_server.repeats.sealing import Answer, Seal
from tests.rig.accounts import NEW_PASSWORD, log_in
from tests.rig.link import link_to
from tests.rig.wire import PASSWORD, assert_refused, eventually

ROOM = {"variant": "vegas", "deal": "any"}


def keyed(wire, method, path, who=None, **body):
    """Returns a function that sends this request to a node, always with the same key."""
    key = {"idempotency-key": str(uuid.uuid4())}
    return lambda node, who=who, headers=None, **changes: wire.request(
        node, method, path, who, key | (headers or {}), json=body | changes
    )


async def rooms_of(node, who):
    return len(await node.sql("SELECT FROM races WHERE host_id = $1", who["id"]))


async def test_an_accounts_whole_life_with_each_request_sent_four_times(wire, node, other_node):
    async def repeated(method, path, who=None, **body):
        send = keyed(wire, method, path, who, **body)
        replies = [*await asyncio.gather(send(node), send(other_node), send(node)), await send(other_node)]
        assert replies[0].is_success, replies[0].text
        assert len({(each.status_code, each.text, each.headers.get("set-cookie")) for each in replies}) == 1
        return replies[0].json()

    name = uuid.uuid4().hex[:12]
    guest = await repeated("POST", "/api/guests")
    made = await repeated("POST", "/api/accounts", guest, name=name, password=PASSWORD)
    back = await repeated("POST", "/api/recover", name=name, recovery_code=made["recovery_code"], password=NEW_PASSWORD)
    await repeated("PUT", "/api/me/password", back, old_password=NEW_PASSWORD, new_password=PASSWORD)
    renewed = await repeated("POST", "/api/me/recovery-code", back, password=PASSWORD)
    bot = await repeated("POST", "/api/me/bots", back, name=f"{name} bot")
    await repeated("POST", f"/api/me/bots/{bot['id']}/tokens", back)
    assert [len(each["tokens"]) for each in (await wire.get(node, "/api/me", back))["bots"]] == [2]
    await repeated("POST", "/api/races", bot, **ROOM)
    assert await rooms_of(node, bot) == 1
    await repeated("POST", "/api/logout", back)
    again = await repeated("POST", "/api/login", name=name, password=PASSWORD)

    rows = await node.sql("SELECT id, sealed FROM answers WHERE sealed IS NOT NULL")
    assert len(rows) >= 10
    stored = b"".join(row["id"] + row["sealed"] for row in rows)
    secrets = [name, PASSWORD, renewed["recovery_code"], again["token"], bot["token"]]
    assert not [secret for secret in secrets if secret.encode() in stored]
    for row in rows:
        with pytest.raises(zlib.error):
            zlib.decompress(row["sealed"][16:])

    await repeated("POST", "/api/me/delete", again, password=PASSWORD)
    assert_refused(await log_in(wire, node, name), 401, "wrong_password")


async def test_a_key_stands_only_for_the_same_request_from_the_same_sender(wire, node):
    who, other = await wire.guest(node), await wire.guest(node)
    send = keyed(wire, "POST", "/api/races", who, **ROOM)
    replies = [await send(node), await send(node, other), await send(node, seats=3)]
    assert len({each.json()["id"] for each in replies}) == 3
    assert_refused(await send(node, None), 401, "unauthorized")
    assert_refused(await send(node, headers={"idempotency-key": "1"}), 400, "malformed")
    become = keyed(wire, "POST", "/api/guests")
    assert "set-cookie" in (await become(node)).headers
    assert "set-cookie" not in (await become(node, headers={"origin": "http://other.test"})).headers


async def test_a_refusal_is_not_kept(wire, node):
    holder, guest = await wire.account(node), await wire.guest(node)
    rename = keyed(wire, "PUT", "/api/me/name", guest, name=holder["name"])
    assert_refused(await rename(node), 409, "name_taken")
    await wire.post(node, "/api/me/delete", holder, password=PASSWORD)
    assert (await rename(node)).json()["name"] == holder["name"]


async def test_a_request_whose_node_was_killed_is_not_run_again(wire, own_node):
    doomed, spare = own_node().start(), own_node().start()
    send = keyed(wire, "PUT", "/api/me/name", await wire.guest(spare), name="Renamed")
    holder = await asyncpg.connect(spare.database_url)
    await holder.execute("BEGIN; SELECT FROM players FOR UPDATE")
    first = asyncio.create_task(send(doomed))
    await eventually(lambda: spare.sql("SELECT 1 FROM answers"))
    doomed.kill()
    await asyncio.gather(first, holder.close(), return_exceptions=True)
    await spare.sql("UPDATE answers SET due_at = now()")
    assert_refused(await send(spare), 409, "outcome_unknown")


async def test_answers_are_limited_for_an_address_and_expire(node, monkeypatch):
    monkeypatch.setattr(answers, "ANSWER_BYTES_AN_ADDRESS", Rate(burst=100, per_second=0.1))
    pool, done = await open_pool(node.database_url, size=1), []
    kept, first, second = answers.Answers(pool, Background(), True), Seal(uuid.uuid4().hex), Seal(uuid.uuid4().hex)

    async def work():
        done.append(True)
        return Answer(200, [], str(len(done)).encode())

    try:
        await kept.once(first, "here", work)
        with pytest.raises(Refusal) as refused:
            await kept.once(second, "here", work)
        assert refused.value.code is Code.TOO_FAST
        assert (await kept.once(first, "here", work)).body == b"1"
        assert (await kept.once(second, "there", work)).body == b"2"
        await pool.execute("UPDATE answers SET due_at = now() - interval '61 min' WHERE id = $1", first.id)
        await kept.forget_old()
        left = await pool.fetchval("SELECT array(SELECT id FROM answers WHERE id = ANY($1))", [first.id, second.id])
        assert left == [second.id]
    finally:
        pool.terminate()


async def test_the_python_client_asks_again_for_a_lost_answer(node):
    async with link_to(node) as link, Client(f"http://127.0.0.1:{link.port}") as client:
        me = await client.become_guest()
        link.loses_answers_from = b"POST /api/races"
        race = await client.create_race("vegas")
        assert link.loses_answers_from is None
    assert [row["id"] for row in await node.sql("SELECT id FROM races WHERE host_id = $1", me.id)] == [race.id]
