"""Reports, renames, bans, refunds and the log, with the moderator and the players on different nodes."""

import asyncio
import uuid

import pytest

from tests.rig import duels
from tests.rig.accounts import a_moderator, assert_ended, play, recover, start
from tests.rig.processes import impatience
from tests.rig.ratings import RATINGS, match_at_any_ratings, players
from tests.rig.scripted import scripted_clear
from tests.rig.wire import PASSWORD, assert_refused, eventually


@pytest.fixture
async def moderator(wire, node):
    return await a_moderator(wire, node)


def act(wire, node, moderator, player, act, **more):
    return wire.post(node, f"/api/moderation/players/{player['id']}", moderator, act=act, **more)


def dossier(wire, node, moderator, player):
    return wire.get(node, f"/api/moderation/players/{player['id']}", moderator)


async def test_only_a_moderator_reads_what_moderators_see(wire, node, moderator):
    player = await wire.account(node)
    for path in ("", "/log", "/bans", "/activity", f"/players/{player['id']}"):
        assert_refused(await wire.request(node, "GET", f"/api/moderation{path}"), 401, "unauthorized")
        assert_refused(await wire.request(node, "GET", f"/api/moderation{path}", player), 403, "not_moderator")
    await wire.post(node, "/api/reports", player, player=moderator["id"])
    assert (await dossier(wire, node, moderator, moderator))["cases"] == []
    for player_id, deed in [(moderator["id"], "rename"), ("bte2", "rename"), ("bte2", "ban")]:
        response = await wire.request(
            node, "POST", f"/api/moderation/players/{player_id}", moderator, json={"act": deed}
        )
        assert_refused(response, 403, "not_moderator")


async def test_every_report_is_kept_with_the_name_of_its_time(wire, node, other_node, moderator):
    reporter, guest = await wire.guest(node), await wire.guest(node, name="BadWord")
    first, second = [await play(wire, node, guest) for _ in range(2)]
    reports = [(first, "one"), (second, "one"), *((None, f"note {n}") for n in range(7))]
    for race, note in [*reports, reports[0]]:
        await wire.post(other_node, "/api/reports", reporter, player=guest["id"], race=race, note=note)
    await wire.request(node, "PUT", "/api/me/name", guest, json={"name": "Innocent"})
    cases = (await dossier(wire, node, moderator, guest))["cases"]
    assert [(case["race"], case["note"]) for case in cases] == reports
    assert [case["times"] for case in cases[:2]] == [2, 1]
    assert {(case["name"], case["player"]["name"]) for case in cases} == {("BadWord", "Innocent")}
    assert [case["race"] for case in (await act(wire, node, moderator, guest, "rename"))["cases"]] == [first, second]


async def test_a_case_outlives_both_players_and_holds_the_name_until_it_is_dismissed(wire, node, moderator):
    reporter, reported = await wire.account(node), await wire.account(node)
    renamed = (await act(wire, node, moderator, reported, "rename"))["player"]["name"]
    await wire.post(node, "/api/reports", reporter, player=reported["id"], note="rude")
    for who in (reporter, reported):
        await wire.post(node, "/api/me/delete", who, password=PASSWORD)
    await assert_ended(wire, node, reported, "deleted")
    seen = await dossier(wire, node, moderator, reported)
    [case] = seen["cases"]
    assert (case["note"], case["reporter"]["name"], case["is_deleted"]) == ("rude", "Anonymous", True)
    stored = await node.sql("SELECT cases::text FROM cases UNION ALL SELECT entry::text FROM moderation_log entry")
    assert not [name for name in (reporter["name"], reported["name"], renamed) if name in f"{seen} {stored}"]

    await wire.post(node, "/api/accounts", name=reporter["name"], password=PASSWORD)
    again = {"name": reported["name"], "password": PASSWORD}
    assert_refused(await wire.request(node, "POST", "/api/accounts", json=again), 409, "name_taken")
    assert_refused(await wire.request(node, "POST", "/api/login", json=again), 401, "wrong_password")
    await wire.post(node, f"/api/moderation/cases/{case['id']}", moderator, act="dismiss")
    await wire.post(node, "/api/accounts", **again)


async def test_a_rename_holds_is_told_and_is_logged_by_the_names_of_the_time(wire, node, other_node, moderator):
    guest, names = await wire.guest(node, name="BadWord"), [uuid.uuid4().hex for _ in range(2)]
    lobby = await wire.socket(other_node, "/ws/lobby", guest)
    racer = await wire.seat(other_node, await wire.room(node, guest, deal="any"), guest)
    for name in names:
        log = (await act(wire, node, moderator, guest, "rename", name=name))["log"]
    assert [(entry["detail"], entry["player"]["name"]) for entry in log] == [tuple(names), ("BadWord", names[0])]
    await racer.until("state", lambda state: state["race"]["seats"][0]["player"]["name"] == names[1])
    memo = (await lobby.until("memo", lambda told: told["memo"]["name"] == names[1]))["memo"]

    back = {"name": "BadWord", "password": PASSWORD}
    for method, path in [("PUT", "/api/me/name"), ("POST", "/api/accounts")]:
        assert_refused(await wire.request(other_node, method, path, guest, json=back), 403, "name_imposed")
    await wire.post(node, "/api/accounts", guest, name=names[1], password=PASSWORD)
    for who, left in [(moderator, [memo]), (guest, [])]:
        await wire.request(node, "DELETE", f"/api/me/memos/{memo['id']}", who)
        assert (await wire.get(node, "/api/me", guest))["memos"] == left


async def test_bans_and_the_log_are_paged_so_that_an_old_ban_can_be_lifted(wire, node, moderator):
    first = await wire.guest(node)
    for _ in range(2):
        assert len((await act(wire, node, moderator, first, "ban"))["log"]) == 1
    for _ in range(101):
        await act(wire, node, moderator, await wire.guest(node), "ban")

    async def everything(kind):
        page = await wire.get(node, f"/api/moderation/{kind}", moderator)
        assert len(page[kind]) == 100
        rows = page[kind]
        while page["next"]:
            page = await wire.get(node, f"/api/moderation/{kind}?before={page['next']}", moderator)
            rows += page[kind]
        return [row["player"]["id"] for row in rows if row["moderator"] and row["moderator"]["id"] == moderator["id"]]

    banned = await everything("bans")
    assert (len(set(banned)), banned[-1]) == (102, first["id"])
    assert await everything("log") == banned
    await assert_ended(wire, node, first, "banned")
    assert (await wire.request(node, "POST", "/api/me", first)).json()["reason"] == "banned"
    await wire.request(node, "DELETE", f"/api/moderation/bans/{first['id']}", moderator)
    assert await everything("bans") == banned[:-1]
    assert (await wire.get(node, "/api/me", first))["player"]["id"] == first["id"]


@pytest.mark.parametrize("how", ["banned", "deleted"])
async def test_a_barred_player_gives_up_every_seat_on_every_node(wire, node, other_node, moderator, how):
    cheat, rival = await wire.account(node), await wire.account(node)
    bot = await wire.post(node, "/api/me/bots", cheat, name=uuid.uuid4().hex)
    _, _, rated = await wire.match(other_node, [cheat, rival], "backbone", rated=True)
    playing, stopped, of_bot, waiting = [await wire.room(node, rival, deal="any") for _ in range(4)]
    seat, in_room = await start(wire, other_node, playing, cheat, rival)
    quitter, behind = await start(wire, node, stopped, cheat, rival)
    await quitter.send("stop")
    await quitter.until("done")
    _, against_bot = await start(wire, node, of_bot, bot, rival)
    await wire.seat(node, waiting, cheat)
    host = await wire.seat(other_node, waiting, rival)

    if how == "banned":
        await act(wire, node, moderator, cheat, "ban")
        assert_refused(await recover(wire, node, cheat), 403, "banned")
    else:
        await wire.post(node, "/api/me/delete", cheat, password=PASSWORD)
    await seat.assert_closed(4401, "unauthorized")
    assert seat.heard[-1]["reason"] == how
    for racer in (in_room, behind, against_bot, rated):
        seats = {seat["place"]: seat for seat in (await racer.until("end"))["race"]["seats"]}
        assert (seats[1]["player"]["id"], seats[2]["status"]) == (rival["id"], "resigned")
    assert seats[1]["rating_change"] > 0
    await host.until("state", lambda state: len(state["race"]["seats"]) == 1)
    await assert_ended(wire, other_node, bot, how)


async def test_a_banned_seat_resigns_in_a_tournament_too(wire, node, other_node, moderator):
    cheat, rival = await wire.guest(node), await wire.guest(node)
    terms = {"name": "Cup", "format": "single", "variant": "vegas", "countdown_s": 0, "deal": "any"}
    path = f"/api/tournaments/{(await wire.post(node, '/api/tournaments', rival, **terms))['id']}"
    for who in (cheat, rival):
        await wire.post(node, f"{path}/entrants", who)
    [match] = (await wire.post(node, f"{path}/start", rival))["matches"]
    _, racer = await start(wire, other_node, match["live_race"], cheat, rival)
    await act(wire, node, moderator, cheat, "ban")
    assert "resigned" in [seat["status"] for seat in (await racer.until("end"))["race"]["seats"]]

    async def is_over():
        return (await wire.get(node, path))["status"] == "over"

    await eventually(is_over)
    assert (await wire.get(node, path))["standings"][0]["player"] == rival["id"]


async def test_points_are_given_back_once_and_ratings_still_equal_a_rebuild(wire, own_node, valkey):
    site, far = [each.wait_until_up() for each in [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]]
    cheat, ann, ben = [await wire.account(site) for _ in range(3)]
    moderator = await a_moderator(wire, site)

    async def race(winner, loser):
        _, _, racer = await match_at_any_ratings(wire, far, [winner, loser])
        await racer.send("resign")
        return -min(seat["rating_change"] for seat in (await racer.until("end"))["race"]["seats"])

    async def rating(who):
        return (await wire.get(far, f"/api/players/{who['id']}"))["ratings"]["vegas"]["rating"]

    async def assert_equal_to_a_rebuild():
        before = await site.sql(RATINGS)
        await site.sql("UPDATE ratings SET mu = 0")
        await asyncio.to_thread(impatience, "rebuild-ratings", DATABASE_URL=site.database_url)
        assert await site.sql(RATINGS) == before

    lost = await race(cheat, ann) + await race(cheat, ann)
    await duels.play(wire, site, ann, last_word="resign", variant="backbone", rated=True)
    elsewhere = -(await duels.play(wire, far, cheat, variant="backbone", rated=True))["seats"][1]["rating_change"]
    await race(ben, cheat)
    path = f"/api/moderation/players/{cheat['id']}"
    assert_refused(await wire.request(site, "POST", path, moderator, json={"act": "refund"}), 409, "not_banned")
    seen = await act(wire, site, moderator, cheat, "ban")
    assert (seen["refundable_races"], seen["refundable_points"]) == (3, lost + elsewhere)
    bens = await rating(ben)

    await asyncio.gather(*[act(wire, at, moderator, cheat, "refund") for at in (site, far, site)])
    seen = await act(wire, far, moderator, cheat, "refund")
    assert [(entry["act"], entry["detail"]) for entry in seen["log"]] == [
        ("refund", str(lost + elsewhere)),
        ("ban", ""),
    ]
    assert (await rating(ann), await rating(ben), seen["refundable_races"]) == (1500, bens, 0)
    memos = (await wire.get(far, "/api/me", ann))["memos"]
    assert {memo["variant"]: memo["points"] for memo in memos} == {"vegas": lost, "backbone": elsewhere}
    assert len((await wire.get(far, "/api/me/export", ann))["refunds"]) == 3
    await race(ann, ben)
    await duels.play(wire, site, guest := await wire.guest(site))
    await duels.play(wire, far, ben)
    await wire.post(far, "/api/login", guest, name=ann["name"], password=PASSWORD)
    await assert_equal_to_a_rebuild()


async def test_a_held_time_stays_held_when_it_joins_an_account(wire, own_node):
    site = own_node().start()
    first, second, guest = await wire.account(site), await wire.account(site), await wire.guest(site)
    moderator = await a_moderator(wire, site)

    async def board():
        return players((await wire.get(site, "/api/leaderboards/backbone"))["by_time"])

    async def join(account):
        await wire.post(site, "/api/login", guest, name=account["name"], password=PASSWORD)

    async def dismiss(player):
        [case] = (await dossier(wire, site, moderator, player))["cases"]
        await wire.post(site, f"/api/moderation/cases/{case['id']}", moderator, act="dismiss")

    await scripted_clear(wire, site, guest)
    await join(first)
    assert await board() == []
    await dismiss(first)
    assert await board() == [first["id"]]
    await scripted_clear(wire, site, guest)
    await dismiss(guest)
    await join(second)
    assert set(await board()) == {first["id"], second["id"]}


async def test_a_ban_keeps_its_reason_and_its_case_and_its_lifting_is_told(wire, node):
    moderator, cheat, reporter = await wire.account(node), await wire.guest(node), await wire.guest(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    await wire.request(node, "POST", "/api/reports", reporter, json={"player": cheat["id"], "note": "rude"})
    path = f"/api/moderation/players/{cheat['id']}"
    dossier = await wire.post(node, path, moderator, act="ban", reason=" A slur\nin the name\x00")
    assert (dossier["ban_case"]["note"], dossier["log"][0]["detail"]) == ("rude", "A slur in the name")
    assert (await wire.post(node, path, moderator, act="unban"))["ban_case"] is None
    assert [memo["kind"] for memo in (await wire.get(node, "/api/me", cheat))["memos"]] == ["unbanned"]
