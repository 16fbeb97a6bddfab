"""What the operator says to everyone, how to reach the operator, and the figures that the operator sees."""

import asyncio

from tests.rig.accounts import a_moderator
from tests.rig.processes import impatience
from tests.rig.wire import PASSWORD, eventually


def run(node, *arguments):
    return asyncio.to_thread(impatience, *arguments, DATABASE_URL=node.database_url)


async def test_a_notice_reaches_the_lobbies_of_every_node_until_it_ends(wire, own_node):
    contacts = (" help@cards.test ", "javascript:<b>")
    nodes = [each.wait_until_up() for each in [own_node(IMPATIENCE_CONTACT=contact).launch() for contact in contacts]]
    first, second = [(await wire.request(node, "GET", "/about")).text for node in nodes]
    assert '<a href="mailto:help@cards.test">help@cards.test</a>' in first
    assert '<p class="typed">javascript:&lt;b&gt;</p>' in second

    guest = await wire.guest(nodes[0])
    lobbies = [await wire.socket(node, "/ws/lobby", guest) for node in nodes]
    unconcerned = await wire.socket(nodes[0], "/ws/topics")
    for bad in (" ", "x" * 501):
        assert "1 to 500 characters" in (await run(nodes[0], "notice", bad)).stderr
    await run(nodes[0], "notice", "Down at 20:00\r\n<b>UTC</b>\r\n", "--minutes", "5")
    for lobby in lobbies:
        await lobby.until("notice", text="Down at 20:00\n<b>UTC</b>")
    await unconcerned.assert_silent()

    nodes[1].kill()
    nodes[1].start()

    async def is_up():
        return (await wire.get(nodes[1], "/api/notice"))["text"]

    await eventually(is_up)
    late = await wire.socket(nodes[1], "/ws/lobby", guest)
    await late.until("notice", lambda notice: "text" in notice)
    await nodes[0].sql("UPDATE notice SET ends_at = ends_at - interval '5 min'")
    assert await late.until("notice") == {"t": "notice"}


async def test_the_operator_counts_who_is_online_and_each_days_sign_ups_and_races(wire, own_node, not_near_midnight):
    node = own_node().start()
    moderator = await a_moderator(wire, node)
    _, early = await wire.race(node, deal="any")
    await node.sql("UPDATE players SET created_at = created_at - interval '9 days'")
    await wire.post(node, "/api/accounts", early.who, name="Early", password=PASSWORD)
    await wire.post(node, "/api/me/bots", moderator, name="Robot")
    await wire.room(node, moderator, deal="any")
    old, racer = await wire.race(node, deal="any")
    await racer.send("stop")
    await racer.until("end")
    await node.sql("UPDATE races SET started_at = started_at - interval '24 h' WHERE id = $1", old)

    counted = await wire.get(node, "/api/moderation/activity", moderator)
    assert counted["online"] == (await wire.get(node, "/api/lobby"))["online"] == 1
    assert [(day["sign_ups"], day["races"]) for day in counted["days"]] == [(2, 1), (0, 1), *[(0, 0)] * 12]
    first, _, _, *rows = (await run(node, "activity", "--days", "2")).stdout.splitlines()
    assert first == "Players online: 1"
    assert [row.split() for row in rows] == [list(map(str, day.values())) for day in counted["days"][:2]]
