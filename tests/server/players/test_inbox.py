"""What is sent to a player reaches each of their sockets, until they have read it."""

import asyncio

import asyncpg

from impatience_server.base.limits import MAX_INBOX_ENTRIES_A_KIND
from impatience_server.players.memos import leave_memo
from tests.rig.duels import clear_the_offers, play
from tests.rig.events import organise
from tests.rig.wire import PASSWORD


async def refund(node, who, *points):
    connection = await asyncpg.connect(node.database_url)
    for each in points:
        await leave_memo(connection, who["id"], "refunded", variant="vegas", points=each)
    await connection.close()


async def inbox_of(wire, node, who):
    """A connection is sent the whole inbox before it is answered."""
    lobby = await wire.socket(node, "/ws/lobby", who)
    await lobby.send("ping")
    await lobby.until("pong")
    return lobby.heard[:-1]


async def test_an_entry_comes_with_its_commit_even_after_one_with_a_higher_id(wire, node):
    ann = await wire.guest(node)
    lobby = await wire.socket(node, "/ws/lobby", ann)
    slow, undone = [await asyncpg.connect(node.database_url) for _ in range(2)]
    for connection, points in ((slow, 1), (undone, 2)):
        await connection.execute("BEGIN")
        await leave_memo(connection, ann["id"], "refunded", points=points)
    await refund(node, ann, 3)
    later = (await lobby.next())["memo"]
    await undone.close()
    await slow.execute("COMMIT")
    await slow.close()
    earlier = (await lobby.next())["memo"]
    assert (earlier["points"], later["points"]) == (1, 3)
    assert int(earlier["id"]) < int(later["id"])
    await lobby.assert_silent()


async def test_what_is_read_on_one_socket_is_read_on_all_and_only_by_its_owner(wire, node, other_node):
    path, organiser, [ann] = await organise(wire, node, 1)
    here, there = [await wire.socket(at, "/ws/lobby", ann) for at in (node, other_node)]
    await refund(node, ann, 7)
    await wire.post(node, f"{path}/announcements", organiser, text="Tea")
    ids = [(await there.until("memo"))["memo"]["id"], (await there.until("announced"))["id"]]

    stranger = await wire.socket(node, "/ws/lobby", organiser)
    await stranger.send("dismiss", ids=ids)
    await stranger.send("dismiss", ids=["9" * 30])
    await stranger.until("error", code="not_found")
    assert [each["t"] for each in await inbox_of(wire, node, ann)] == ["memo", "announced"]

    await here.send("dismiss", ids=ids)
    await there.until("dismissed", ids=ids)
    # A memo is gone. An announcement stays for its 12 hours, and is known to be read before it comes.
    told = await inbox_of(wire, other_node, ann)
    assert [(each["t"], each.get("ids")) for each in told] == [("dismissed", ids[1:]), ("announced", None)]
    await node.sql("UPDATE inbox SET expires_at = expires_at - interval '12 h' WHERE player_id = $1", ann["id"])
    assert await inbox_of(wire, node, ann) == []


async def test_an_entry_that_cannot_be_read_or_is_of_a_later_release_holds_up_no_other(wire, own_node):
    node = own_node().start()
    ann = await wire.guest(node)
    await node.sql("INSERT INTO inbox (player_id, kind) VALUES ($1, 'briefing'), ($1, 'later')", ann["id"])
    await refund(node, ann, 7)
    assert [each["t"] for each in await inbox_of(wire, node, ann)] == ["memo"]
    await asyncio.to_thread(node.stop)
    assert node.log.count("messages were left out") == 1
    node.forget_log()


async def test_a_full_inbox_keeps_the_newest_of_each_kind(wire, node):
    path, organiser, [ann] = await organise(wire, node, 1)
    await wire.post(node, f"{path}/announcements", organiser, text="Tea")
    await refund(node, ann, *range(MAX_INBOX_ENTRIES_A_KIND + 3))
    announced, *memos = await inbox_of(wire, node, ann)
    assert announced["text"] == "Tea"
    assert [each["memo"]["points"] for each in memos] == list(range(3, MAX_INBOX_ENTRIES_A_KIND + 3))


async def test_an_inbox_is_exported_and_erased_and_no_other_keeps_the_name(wire, node):
    path, organiser, [ann, ben] = await organise(wire, node, 2)
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    await wire.post(node, f"{path}/matches/{match['id']}/award", organiser, winner=ann["id"])
    await wire.post(node, "/api/challenges", ann, player=ben["id"], variant="vegas")
    await refund(node, ann, 7)
    exported = (await wire.get(node, "/api/me/export", ann))["inbox"]
    assert [entry["kind"] for entry in exported] == ["call", "briefing", "challenge", "memo"]
    assert exported[-1]["body"] == {"kind": "refunded", "variant": "vegas", "points": 7}
    assert ann["name"] in str(await inbox_of(wire, node, ben))

    await wire.post(node, "/api/me/delete", ann)
    assert not await node.sql("SELECT FROM inbox WHERE player_id = $1", ann["id"])
    [briefing] = await inbox_of(wire, node, ben)
    assert briefing["reason"] == "awarded_to_rival"
    assert briefing.get("rival") != ann["name"]


async def test_a_guests_unread_duel_goes_with_them_to_their_account(wire, node, other_node):
    await clear_the_offers(node)
    account, guest = await wire.account(node), await wire.guest(node)
    run = await play(wire, node, guest)
    await play(wire, node, await wire.guest(node), last_word="resign")
    lobby = await wire.socket(other_node, "/ws/lobby", account)
    await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD, join_guest=True)
    news = await lobby.until("duels_ended", count=1)
    assert (news["duel"]["race"], news["duel"]["outcome"]) == (run["id"], "won")
    await wire.request(node, "PUT", f"/api/duels/{run['id']}/seen", account)
    await lobby.until("dismissed", ids=[news["id"]])
