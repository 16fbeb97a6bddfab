"""A socket that follows a topic has the same document as a route gives, whichever node changes it."""

import asyncio
from datetime import UTC, datetime

import msgpack

from impatience_server.base.limits import MAX_TOPICS_A_SOCKET
from impatience_server.web.topics import TOPICS
from tests.rig.events import organise
from tests.rig.topics import Follower
from tests.rig.wire import eventually


async def test_every_topic_gives_what_its_route_does_in_either_encoding(wire, node, not_near_midnight):
    race_id, racer = await wire.race(node)
    await racer.send("stop")
    await racer.until("end")
    path, me, _ = await organise(wire, node, 2)
    series = (await wire.post(node, f"{path}/copy", me))["series"]
    event_id, day = path.rpartition("/")[2], str(datetime.now(UTC).date())
    routes = {
        "notice": "/api/notice",
        "seeks": "/api/seeks",
        "tv": "/api/tv",
        "races": "/api/races",
        f"race:{race_id.upper()}": f"/api/races/{race_id}",
        f"replay:{race_id}": f"/api/races/{race_id}/replay",
        f"analysis:{race_id}": f"/api/races/{race_id}/analysis",
        f"daily:vegas:{day}": "/api/daily/vegas",
        "leaderboard:vegas": "/api/leaderboards/vegas",
        f"statistics:{racer.who['id']}": f"/api/players/{racer.who['id']}/statistics",
        "tournaments": "/api/tournaments",
        f"tournament:{event_id}": path,
        f"screen:{event_id}": f"{path}/screen",
        f"commentators_screen:{event_id}": f"{path}/screen?audience=commentators",
        f"series:{series}": f"/api/series/{series}",
        "my_races": "/api/me/races",
        "my_follows": "/api/me/follows",
        "my_matches": "/api/me/matches",
        "my_duels": "/api/duels",
    }
    outlook = await wire.post(node, "/api/solo/outlook", me, variant="vegas", seed="x", moves=[])
    others = {
        f"outlook:{outlook['id']}": lambda followed: followed == outlook,
        f"clock:{race_id}": lambda clock: 0 <= clock["end_ms"] <= clock["ms"],
        "today": lambda today: today == {"day": day},
        f"excerpt:{event_id}": lambda excerpt: excerpt["is_partial"] is False and len(excerpt["entrants"]) == 2,
        f"my_rows:{event_id}": lambda own: own["entrants"] == [],
        f"leaders:{event_id}": lambda leaders: leaders == {"board": None},
        "me": lambda player: player["name"] == me["name"],
        "my_tournaments": lambda lists: len(lists["mine"]) == 2,
        "my_activity": lambda stamp: stamp["value"],
    }
    assert {label.partition(":")[0] for label in routes | others} == set(TOPICS)
    follower = await Follower.open(wire, node, me, *routes, *others)
    for label, route in routes.items():

        async def is_the_same(label=label, route=route):
            # Earlier tests' players and races are still leaving the shared lists.
            await follower.follow(label)
            followed = await follower.until(label)
            given = await wire.get(node, route, me if label[:3] == "my_" else None)
            if label == "races":
                given |= {kind: given[kind][:5] for kind in ("live", "recent")}
            return followed == given

        await eventually(is_the_same)
    for label, condition in others.items():
        await follower.until(label, condition)

    packed = (await wire.socket(node, "/ws/lobby", me, subprotocols=["impatience.v1.msgpack"])).connection
    for label in routes | others:
        await packed.send(msgpack.packb({"t": "follow", "topic": label}))
        while (update := msgpack.unpackb(await packed.recv())).get("topic") != label:
            pass
        assert update["fields"].keys() == follower.documents[label].keys()


async def test_a_players_own_topics_follow_what_is_done_on_another_node(wire, node, other_node):
    ann, ben = await wire.guest(node), await wire.guest(node)
    follower = await Follower.open(wire, other_node, ann, "me", "my_races", "my_follows")
    await follower.until("my_follows")
    await wire.request(node, "PUT", f"/api/me/follows/{ben['id']}", ann)
    await follower.until("my_follows", lambda own: [each["online"] for each in own["follows"]] == [False])
    await wire.request(node, "PUT", "/api/me/name", ann, json={"name": "Renamed Ann"})
    await wire.seat(node, await wire.room(node, ann), ben)
    await follower.until("me", lambda me: me["name"] == "Renamed Ann")
    await follower.until("my_follows", lambda own: own["follows"][0]["online"])
    await follower.until("my_races", lambda own: [len(race["seats"]) for race in own["races"]] == [1])


async def test_the_shared_list_of_seeks_hides_from_each_reader_what_the_route_does(wire, node, other_node):
    seeker, blocker, blocked, anyone = [await wire.account(node) for _ in range(4)]
    bot = await wire.post(node, "/api/me/bots", blocked, name=f"Bot {blocked['id']}")
    readers = [await Follower.open(wire, other_node, who, "seeks") for who in (seeker, blocker, blocked, bot)]
    controls = [await Follower.open(wire, other_node, who, "seeks") for who in (anyone, None)]
    await wire.request(node, "PUT", f"/api/me/blocks/{blocked['id']}", seeker)
    await readers[0].socket.send("seek", variant="freecell")

    def lists(who):
        return lambda shown: who["id"] in [seek["player"]["id"] for seek in shown["seeks"]]

    for reader in (*controls, readers[1]):
        await reader.until("seeks", lists(seeker))
    await wire.request(node, "PUT", f"/api/me/blocks/{seeker['id']}", blocker)
    await controls[0].socket.send("seek", variant="backbone")
    for reader in readers:
        assert not lists(seeker)(await reader.until("seeks", lists(anyone)))
    for reader in (readers[0], *readers[2:]):
        assert seeker["id"] not in str(reader.socket.heard)


async def test_a_topic_that_cannot_be_followed_says_why_and_the_others_go_on(wire, node):
    race_id, _ = await wire.race(node)
    follower = await Follower.open(wire, node, None, "today")
    for label, code in [
        ("weather", "not_found"),
        ("tv:1", "not_found"),
        ("race", "not_found"),
        ("race:\0", "not_found"),
        ("race:2222222222", "not_found"),
        ("me:" + race_id, "not_found"),
        ("me", "unauthorized"),
        ("leaderboard:chess", "unknown_variant"),
        ("daily:vegas:soon", "malformed"),
        ("daily:vegas:9999-12-31", "not_found"),
        (f"replay:{race_id}", "no_replay"),
    ]:
        await follower.follow(label)
        await follower.socket.until("error", topic=label, code=code)
    days = [f"daily:vegas:{year}-01-01" for year in range(1900, 1900 + MAX_TOPICS_A_SOCKET)]
    await follower.follow(*days)
    await follower.socket.until("error", topic=days[-1], code="too_many", limit=MAX_TOPICS_A_SOCKET)
    await follower.socket.send("unfollow", topic="today")
    await follower.follow(days[-1])
    await follower.until(days[-1])


async def test_a_topic_is_read_once_for_all_and_not_for_nobody_and_nothing_is_written(wire, own_node):
    node = own_node().start()
    # A view in the table's place counts the statements that read it.
    await node.sql("CREATE SEQUENCE readings")
    await node.sql("ALTER TABLE analyses RENAME TO real_analyses")
    await node.sql("CREATE VIEW analyses AS SELECT * FROM real_analyses WHERE (SELECT nextval('readings')) > 0")
    race_id, racer = await wire.race(node, deal="any")
    await racer.send("stop")
    await racer.until("end")
    await racer.connection.close()
    label, guests = f"analysis:{race_id}", [await wire.guest(node) for _ in range(30)]

    async def readings():
        return (await node.sql("SELECT last_value FROM readings"))[0][0]

    async def rows():
        beating = ("nodes", "node_faults", "outages", "service", "lineage", "unbroken_run")
        tables = await node.sql("SELECT tablename FROM pg_tables WHERE schemaname = current_schema()")
        each = [f"SELECT '{name}', xmin::text, ctid::text FROM {name}" for (name,) in tables if name not in beating]
        return sorted(map(tuple, await node.sql(" UNION ALL ".join(each))))

    labels = ("seeks", "tv", "races", "me", "my_races", "my_follows", "my_activity", label)
    followers = [await Follower.open(wire, node, who, *labels) for who in guests]
    for follower in followers:
        await follower.until(label)
    await followers[0].until("seeks", lambda shown: shown["online"] == len(guests))
    first, before = await readings(), await rows()
    await asyncio.sleep(3)
    assert await rows() == before
    assert 1 <= await readings() - first < len(guests) / 3
    for follower in followers:
        await follower.socket.send("unfollow", topic=label)
        await follower.socket.send("ping")
        await follower.socket.until("pong")
    last = await readings()
    await asyncio.sleep(3)
    # One may have been under way.
    assert await readings() <= last + 1


async def test_a_follower_is_told_when_what_they_follow_is_gone(wire, node):
    race_id = await wire.room(node, await wire.guest(node))
    follower = await Follower.open(wire, node, None, f"race:{race_id}")
    await follower.until(f"race:{race_id}")
    await node.sql("DELETE FROM races WHERE id = $1", race_id)
    await follower.socket.until("error", topic=f"race:{race_id}", code="not_found")


async def test_a_race_that_is_followed_as_a_topic_says_what_its_own_socket_does(wire, node, other_node):
    race_id, racer, rival = await wire.race(node, node, spectate="open")
    sealed_id, _ = await wire.race(node)
    label = f"watch:{race_id.upper()}"
    follower = await Follower.open(wire, other_node, None, "watch:2222222222", label, f"watch:{sealed_id}")
    await follower.socket.until("error", topic="watch:2222222222", code="not_found")
    [state] = (await follower.socket.until("update", topic=label, anew=True))["fields"]["messages"]
    await follower.socket.until("error", topic=f"watch:{sealed_id}", code="too_many", limit=1)
    spectator = await wire.socket(other_node, f"/ws/watch/{race_id}")
    greeting = await spectator.until("state")
    assert (greeting["views"], greeting["watching"]) == (state["views"], 2)
    for n in range(1, 6):
        await racer.send("move", n=n, m="draw")
        await spectator.until("move", n=n)
    await rival.send("resign")
    await spectator.until("end")
    gathered = []
    while not gathered or gathered[-1]["t"] != "end":
        gathered += (await follower.socket.until("update", topic=label))["fields"]["messages"]
    assert gathered == [each for each in spectator.heard if each["t"] not in ("state", "watching")]

    await follower.socket.send("unfollow", topic=label)
    await follower.follow(f"watch:{sealed_id}")
    [state] = (await follower.until(f"watch:{sealed_id}"))["messages"]
    assert (state["views"], state["race"]["seed"]) == (None, None)
    await spectator.until("watching", count=1)
