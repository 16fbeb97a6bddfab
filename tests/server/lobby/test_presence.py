"""Who is online and who is waiting, and what a player is told when they come back."""

import re

from tests.rig.boards import age_accounts
from tests.rig.solo import play_alone
from tests.rig.wire import PASSWORD, assert_refused, eventually


async def seeking(wire, node, who, **seek):
    lobby = await wire.socket(node, "/ws/lobby", who)
    await lobby.send("seek", **{"variant": "vegas"} | seek)
    await lobby.until("seeking")
    return lobby


async def test_the_lobby_counts_across_nodes_and_forgets_a_killed_one(wire, own_node, valkey):
    near, far = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    ann, ben, cy, dee = [await wire.guest(near) for _ in range(4)]
    for who in (ben, cy, dee):
        await wire.request(near, "PUT", f"/api/me/follows/{who['id']}", ann)

    async def shows(online, waiting, follows):
        async def is_so():
            lobby = await wire.get(near, "/api/lobby")
            assert lobby.keys() == {"online", "waiting", "duels"}
            seen = (await wire.get(near, "/api/me/follows", ann))["follows"]
            here = {each["player"]["id"]: (each["racing"], each["race"]) for each in seen if each["online"]}
            return (lobby["online"], {v: n for v, n in lobby["waiting"].items() if n}, here) == (
                online,
                waiting,
                follows,
            )

        await eventually(is_so)

    await shows(0, {}, {})
    tabs = [await seeking(wire, at, ann, variant="backbone") for at in (near, far)]
    await seeking(wire, far, ben)
    racer = await wire.seat(far, await wire.room(far, cy, seats=1, deal="any"), cy)
    await racer.send("ready")
    await shows(3, {"backbone": 1, "vegas": 1}, {ben["id"]: (None, None), cy["id"]: ("klondike-1", None)})
    [seek] = (await wire.get(near, "/api/seeks", ann))["seeks"]

    far.kill()
    await shows(1, {"backbone": 1}, {})
    assert_refused(await wire.request(near, "POST", f"/api/seeks/{seek['id']}/accept", dee), 404, "not_found")
    await wire.socket(far.start(), "/ws/lobby", ben)
    await tabs[0].connection.close()
    await shows(1, {}, {ben["id"]: (None, None)})


async def test_a_waiting_player_is_raced_on_their_terms(wire, node, other_node):
    ann, ben, guest, blocked = [await make(node) for make in (wire.account, wire.account, wire.guest, wire.account)]
    await wire.request(node, "PUT", f"/api/me/blocks/{blocked['id']}", ann)
    lobby = await seeking(wire, other_node, ann, variant="klondike-3", rated=True)

    async def seeks_of(player, reader):
        return [
            each
            for each in (await wire.get(node, "/api/seeks", reader))["seeks"]
            if each["player"]["id"] == player["id"]
        ]

    def accept(who, **body):
        return wire.request(node, "POST", f"/api/seeks/{seek['id']}/accept", who, json=body)

    [seek] = await seeks_of(ann, guest)
    assert (seek["variant"], seek["rating"], seek["mixed"]) == ("klondike-3", 1500, False)
    assert await seeks_of(ann, ann) == await seeks_of(ann, blocked) == []
    assert_refused(await accept(blocked, rated=True), 403, "unapproachable")
    assert_refused(await accept(guest), 403, "needs_account")
    assert_refused(await accept(guest, rated=True), 400, "unrated_only")
    race, again = (await accept(ben, rated=True)).json(), (await accept(ben, rated=True)).json()
    assert (race["rated"], race["origin"], again["id"]) == (True, "queue", race["id"])
    await lobby.until("matched", race=race["id"])
    assert_refused(await accept(guest), 404, "not_found")

    lobby = await seeking(wire, other_node, blocked, variant="klondike-3", rated=True, mixed=True)
    [seek] = await seeks_of(blocked, guest)
    assert (await accept(guest)).json()["rated"] is False


async def test_a_rated_and_an_unrated_seek_meet_unrated(wire, node, other_node):
    ann, ben = await wire.account(node), await wire.guest(node)
    rated = await seeking(wire, node, ann, variant="klondike-3", rated=True, mixed=True)
    unrated = await seeking(wire, other_node, ben, variant="klondike-3", mixed=True)
    await node.sql("UPDATE seeks SET created_at = created_at - interval '4 s' WHERE player_id = $1", ann["id"])
    [race_id] = {(await lobby.until("matched"))["race"] for lobby in (rated, unrated)}
    assert (await wire.get(node, f"/api/races/{race_id}"))["rated"] is False


async def test_the_lobby_counts_waiting_duels(wire, own_node):
    node = own_node().start()
    await play_alone(wire, node, await wire.guest(node), path="/api/duels")
    assert {name: n for name, n in (await wire.get(node, "/api/lobby"))["duels"].items() if n} == {"vegas": 1}


async def test_a_guests_follows_and_blocks_go_with_them_when_they_log_in(wire, node):
    guest, account, ben, blocked = [await make(node) for make in (wire.guest, wire.account, wire.guest, wire.guest)]
    for other in (account, ben, blocked):
        await wire.request(node, "PUT", f"/api/me/follows/{other['id']}", guest)
    await wire.request(node, "PUT", f"/api/me/blocks/{blocked['id']}", account)
    pest = await wire.guest(node)
    await wire.request(node, "PUT", f"/api/me/blocks/{pest['id']}", guest)
    await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD)
    blocks = (await wire.get(node, "/api/me", account))["blocked"]
    assert {each["id"] for each in blocks} == {blocked["id"], pest["id"]}
    follows = (await wire.get(node, "/api/me/follows", account))["follows"]
    assert [each["player"]["id"] for each in follows] == [ben["id"]]


async def test_the_daily_place_the_streak_and_the_news_of_a_return(wire, own_node, not_near_midnight):
    node = own_node().start()
    ann, guest, quitter = await wire.account(node), await wire.guest(node), await wire.account(node)

    async def standing(who):
        daily = await wire.get(node, "/api/daily/vegas", who)
        return daily["place"], daily["ranked"], daily["streak"]

    async def home():
        html = (await wire.request(node, "GET", "/", guest)).text
        return " ".join(re.sub("<[^>]*>", "", html[html.index('id="welcome"') :]).split())

    async def pass_a_day():
        for table in ("dailies", "daily_attempts"):
            await node.sql(f"UPDATE {table} SET day = day - 1000")
            await node.sql(f"UPDATE {table} SET day = day + 999")
        await node.sql("DELETE FROM daily_addresses")
        await node.sql("UPDATE visits SET seen_at = seen_at - interval '1 day'")

    assert 'id="welcome"' not in (await wire.request(node, "GET", "/", guest)).text
    await age_accounts(node)
    race_id = await play_alone(wire, node, ann)
    for table in ("seats", "daily_entries"):
        await node.sql(f"UPDATE {table} SET peak = 9 WHERE race_id = $1", race_id)
    await play_alone(wire, node, guest)
    await play_alone(wire, node, quitter, "resign")
    assert [await standing(who) for who in (ann, guest, quitter, None)] == [
        (1, 1, 1),
        (2, 1, 1),
        (None, 1, 1),
        (None, 1, 0),
    ]
    assert "#2 of 2, if you sign up" in await home()
    guest = await wire.post(node, "/api/accounts", guest, name="Cy", password=PASSWORD)
    assert await standing(guest) == (2, 2, 1)
    assert "Since your last visit" not in await home()

    await pass_a_day()
    await wire.request(node, "PUT", f"/api/me/follows/{guest['id']}", ann)
    await wire.post(node, "/api/challenges", quitter, player=guest["id"], variant="vegas")
    await node.sql("UPDATE challenges SET ends_at = service_now() - interval '1 s'")
    for _ in range(2):
        page = await home()
        assert "Days in a row: 1. Play today" in page
        assert "final board. Vegas: #2 of 2" in page
        assert f"New followers: {ann['name']}" in page
        assert f"Challenges that you missed: {quitter['name']}" in page
    await play_alone(wire, node, guest)
    assert await standing(guest) == (1, 1, 2)
    await pass_a_day()
    assert [(await standing(who))[2] for who in (guest, ann)] == [2, 0]


async def test_a_returning_player_hears_who_raced_their_ghost(wire, node):
    race_id, recorded = await wire.race(node, deal="any")
    await recorded.send("stop")
    await recorded.until("end")
    ann, ben = recorded.who, await wire.guest(node, name="<Ben>")
    # She left from her first result, and hasn't seen the home page since.
    await node.sql("UPDATE races SET started_at = started_at - interval '1 hour' WHERE id = $1", race_id)
    await play_alone(wire, node, ben, "resign", f"/api/races/{race_id}/ghost")
    page = (await wire.request(node, "GET", "/", ann)).text
    assert f'Lost to your ghost: <a href="/player/{ben["id"]}"><bdi>&lt;Ben&gt;</bdi>' in page
    assert "Beat your ghost" not in page
