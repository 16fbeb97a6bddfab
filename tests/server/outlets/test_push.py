import asyncio
import time
from datetime import UTC, datetime, timedelta

from tests.rig import duels
from tests.rig.events import organise
from tests.rig.listeners import PushService
from tests.rig.wire import PASSWORD, assert_refused, eventually


async def challenge(wire, node, who):
    sender = await wire.guest(node, name="Ines")
    return sender, await wire.post(node, "/api/challenges", sender, player=who["id"], variant="vegas")


async def settled(node):
    async def is_empty():
        return not await node.sql("SELECT FROM outbox JOIN outlets ON outlets.id = outlet_id")

    await eventually(is_empty)


async def test_each_kind_of_news_reaches_each_device_once_in_its_language(wire, nodes, push):
    node, other = nodes
    path, organiser, [called, _] = await organise(wire, node, 2)
    challenged, runner = await wire.account(node), await wire.guest(node)
    desktop = await wire.post(node, "/api/login", name=challenged["name"], password=PASSWORD)
    to = [await push.subscribe(wire, other, who) for who in (called, challenged, runner)]
    await wire.request(node, "PATCH", "/api/me/preferences", challenged, json={"chosen": {"language": "ru"}})
    to.append(await push.subscribe(wire, node, desktop))
    later, host, [entrant] = await organise(wire, node, 1, check_in=True)
    to.append(await push.subscribe(wire, node, entrant))

    soon = (datetime.now(UTC) + timedelta(minutes=30)).isoformat()
    await wire.request(node, "PATCH", later, host, json={"starts_at": soon})
    sender, _ = await challenge(wire, node, challenged)
    await push.subscribe(wire, node, sender)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    await duels.play(wire, node, runner, duels.WIN, last_word=None, after_s=30)
    answer = await duels.play(wire, other, await wire.guest(node, name="Theo"), last_word="resign")

    call = await push.until(to=to[0], title="Your tournament race is ready.", body="Cup")
    assert call["path"] == f"/race/{match['live_race']}"
    assert 0 < call["ttl"] <= 60
    await push.until(to=to[1], title="Ines challenges you", path=f"/player/{sender['id']}")
    await push.until(to=to[2], title="You won your duel with Theo.", path=f"/race/{answer['id']}")
    assert "вызывает" in (await push.until(to=to[3]))["title"]
    assert (await push.until(to=to[4], title="Cup"))["body"].startswith("Check-in is open.")
    await settled(node)
    assert len(push.heard) == 5


async def test_nothing_goes_to_one_who_looks_or_has_gone_or_that_is_no_longer_true(wire, nodes, push):
    node, other = nodes
    names = "looking", "hidden", "logged out", "turned off", "deleted", "logged in", "withdrawn"
    players = {name: await wire.guest(node) for name in names}
    to = {name: await push.subscribe(wire, node, who) for name, who in players.items()}
    await wire.socket(other, "/ws/lobby", players["looking"])
    hidden = await wire.socket(other, "/ws/lobby", players["hidden"])
    await hidden.send("visibility", hidden=True)
    await hidden.assert_silent()
    await wire.request(node, "DELETE", "/api/me/push", players["turned off"])
    account = await wire.account(node)

    # A push is due in 2 s, which all this may outlast.
    await node.sql("UPDATE outlets SET busy_until = service_now() + interval '1 h'")
    sent = {name: await challenge(wire, node, who) for name, who in players.items() if name != "hidden"}
    await wire.request(node, "DELETE", f"/api/challenges/{sent['withdrawn'][1]['id']}", sent["withdrawn"][0])
    await wire.post(node, "/api/logout", players["logged out"])
    await wire.post(node, "/api/me/delete", players["deleted"])
    login = {"name": account["name"], "password": PASSWORD, "join_guest": True}
    await wire.post(node, "/api/login", players["logged in"], **login)
    called_off = "SELECT FROM outlets WHERE url = $1 AND id NOT IN (SELECT outlet_id FROM outbox)"
    await eventually(lambda: node.sql(called_off, to["looking"]))
    await node.sql("UPDATE outlets SET busy_until = '-infinity'")
    challenged_at = time.monotonic()
    await challenge(wire, node, players["hidden"])

    await settled(node)
    assert [each["to"] for each in push.pushes] == [to["hidden"]]
    assert push.heard[0].at - challenged_at >= 1.9
    assert not await node.sql("SELECT FROM outlets WHERE url = ANY($1)", [to["logged out"], to["deleted"]])


async def test_a_push_outlives_its_node_and_a_busy_service_but_not_its_subscription(wire, own_node):
    async with PushService() as push:
        node = own_node(IMPATIENCE_OUTBOUND_HOSTS=push.host).start()
        who = await wire.guest(node)
        await push.subscribe(wire, node, who)
        push.answers = [(503, {}, ""), (201, {}, ""), (410, {}, "")]
        for _ in range(3):
            await challenge(wire, node, who)
        node.kill()
        await asyncio.to_thread(node.start)
        await settled(node)
        assert len(push.heard) == 3
        assert push.heard[1].at - push.heard[0].at >= 0.9
        assert (await wire.get(node, "/api/me/export", who))["push_subscriptions"] == []
        assert (await wire.get(node, "/api/push"))["key"] == push.server_key
        assert "/push/" not in node.log


async def test_a_subscription_is_checked_when_it_is_given(wire, node, push):
    who, good = await wire.guest(node), push.subscription()
    async with PushService() as unlisted:
        assert_refused(
            await wire.request(node, "PUT", "/api/me/push", who, json=unlisted.subscription()), 400, "bad_address"
        )
    for keys in ({"p256dh": "A" * 87}, {"auth": "AAAA"}, {"auth": "é"}):
        bad = good | {"keys": good["keys"] | keys}
        assert_refused(await wire.request(node, "PUT", "/api/me/push", who, json=bad), 400, "malformed")
    # The next player in the same browser takes its subscription over.
    for each in (who, who, heir := await wire.guest(node)):
        assert (await wire.request(node, "PUT", "/api/me/push", each, json=good)).is_success
    assert [row[0] for row in await node.sql("SELECT player_id FROM outlets")] == [heir["id"]]
