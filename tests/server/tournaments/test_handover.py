"""An entry that moves to another device, or to an account, after the start."""

import asyncio
import json

from impatience_server.tournaments.entering.handover import wake_finished_stages_with_heirs
from tests.rig.accounts import ban
from tests.rig.events import Page, attending, deal, ids, order, organise, reaches
from tests.rig.leagues import DAY_S, League
from tests.rig.replays import verified_replay
from tests.rig.time_trials import WIN, finish
from tests.rig.wire import PASSWORD, assert_refused, eventually


async def club(wire, node, count, **terms):
    """A running event of members, each of whom has their `code`."""
    path, organiser, _ = await organise(wire, node, 0, **terms)
    roster = await wire.post(node, f"{path}/roster", organiser, text="Anna\nBoris\nClara")
    members = [await wire.guest(node) | {"code": each["code"]} for each in roster["invitations"][:count]]
    for who in members:
        await wire.post(node, f"{path}/entrants", who, code=who["code"])
    await wire.post(node, f"{path}/start", organiser)
    return path, organiser, members


async def club_league(wire, node, **terms):
    usual = {"format": "round_robin", "variant": "klondike-1", "deal": "any", "window_s": 7 * DAY_S}
    return League(wire, node, *await club(wire, node, 2, **usual | terms))


def claim(wire, node, path, who, member):
    return wire.request(node, "POST", f"{path}/entrants", who, json={"code": member["code"], "claim": True})


def log_in(wire, node, guest, account, **options):
    return wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD, **options)


async def test_a_league_run_moves_with_its_entry_and_counts_once(wire, node, other_node):
    league = await club_league(wire, node)
    (phone, boris), laptop, path = league.entrants, await wire.guest(node), league.path
    page = await Page.open(wire, other_node, path)
    racer = await league.deal(phone)
    assert_refused(await claim(wire, other_node, path, laptop, phone), 409, "entry_in_race")
    run = await finish(racer, WIN[:-1])
    await page.until(lambda event: event["matches"][0]["played"])
    assert_refused(await claim(wire, node, path, boris, phone), 409, "already_entered")

    for answer in await asyncio.gather(*(claim(wire, each, path, laptop, phone) for each in (node, other_node))):
        assert answer.json()["matches"][0]["played"] == [laptop["id"]]
    await page.until(lambda event: phone["id"] not in json.dumps(event))
    assert (await (await wire.socket(node, "/ws/lobby", phone)).until("briefing"))["reason"] == "moved"
    seen = [await wire.get(node, f"/api/races/{run['id']}", who) for who in (laptop, phone, boris)]
    assert [(race["seed"], race["seats"][0]["peak"] > 0) for race in seen] == [(None, True), *[(None, False)] * 2]
    await (await wire.socket(node, f"/ws/race/{run['id']}", phone)).until("error", code="not_your_race")
    assert_refused(await league.ask(laptop), 409, "already_played")
    assert_refused(await league.ask(phone), 403, "not_your_race")

    await league.play(boris, (), seed=None)
    event = await reaches(wire, other_node, path)
    assert order(event) == ids([laptop, boris])
    replay = await verified_replay(wire, node, event["matches"][0]["races"][0])
    assert [seat["player"] for seat in replay["seats"]] == ids([laptop, boris])


async def test_a_call_moves_and_the_old_device_is_not_dealt(wire, node, other_node):
    path, _, (phone, boris) = await club(wire, node, 2, spectate="open", delay_s=600)
    laptop, [match] = await wire.guest(node), (await wire.get(node, path))["matches"]
    left_open = await wire.seat(other_node, match["live_race"], phone)
    [match] = (await claim(wire, node, path, laptop, phone)).json()["matches"]
    assert (await (await wire.socket(node, "/ws/lobby", laptop)).until("matched"))["race"] == match["live_race"]
    await deal(wire, node, match, [laptop, boris])
    await left_open.until("error", code="replaced")
    assert not left_open.all("start")
    await node.sql("UPDATE pictures SET due_at = '-infinity' WHERE tournament_id = $1", path.split("/")[-1])
    assert (await wire.get(node, f"{path}/screen"))["players"].keys() == set(ids([laptop, boris]))


async def test_an_entry_moves_in_both_stages_from_either_of_them(wire, node, other_node):
    cut = {"format": "round_robin", "then": {"format": "single", "top": 2}, "break_s": 600}
    path, organiser, (phone, boris) = await club(wire, node, 2, **cut)
    laptop, tablet = await wire.guest(node), await wire.guest(node)
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=boris["id"])
    await wire.post(node, f"{path}/matches/0/replay", organiser)
    async with attending(wire, [node], [phone, boris]):
        first = await reaches(wire, node, path, lambda event: event["status"] == "over" and event["next"])
    bracket = f"/api/tournaments/{first['next']}"
    await wire.get(other_node, path)

    for stage, former, heir in ((path, phone, laptop), (bracket, laptop, tablet)):
        assert (await claim(wire, node, stage, heir, phone)).status_code == 200
        for each in (path, bracket):
            event = await wire.get(other_node, each)
            assert (order(event), former["id"] in json.dumps(event)) == (ids([heir, boris]), False)
        if stage == path:
            await wire.post(node, f"{bracket}/start", organiser)
    async with attending(wire, [node], [tablet, boris]):
        assert order(await reaches(wire, node, bracket)) == ids([tablet, boris])
    assert len((await wire.get(node, f"/api/players/{tablet['id']}/podiums"))["podiums"]) == 1


async def test_an_accounts_entry_and_a_banned_members_stay_where_they_are(wire, node):
    league = await club_league(wire, node)
    (anna, boris), other = league.entrants, await wire.guest(node)
    await wire.post(node, "/api/accounts", anna, name=f"A{anna['id']}", password=PASSWORD)
    assert (await wire.post(node, f"{league.path}/code", None, code=anna["code"], claim=True))["needs_login"]
    assert_refused(await claim(wire, node, league.path, other, anna), 409, "entry_of_account")
    await ban(wire, node, boris)
    assert_refused(await claim(wire, node, league.path, other, boris), 403, "code_used")


async def test_a_new_link_takes_an_entry_back_from_an_impostors_account(wire, node, other_node):
    league = await club_league(wire, node)
    (anna, boris), path, impostor = league.entrants, league.path, await wire.guest(node)
    following = f"/api/tournaments/{(await league.act('copy'))['id']}"
    [*_, line] = (await claim(wire, node, path, impostor, anna)).json()["log"]
    assert (line["act"], line["player"], line["count"]) == ("moved", impostor["id"], 1)
    await wire.post(node, "/api/accounts", impostor, name=f"I{impostor['id']}", password=PASSWORD)
    assert_refused(await claim(wire, node, path, anna, anna), 409, "entry_of_account")

    invitation = (await wire.get(node, f"{path}/roster", league.organiser))["invitations"][0]
    renewed = (await league.act(f"invitations/{invitation['id']}/renew"))["invitations"][0]
    assert_refused(await wire.request(node, "POST", f"{following}/entrants", impostor), 403, "needs_code")
    assert not (await wire.post(node, f"{path}/code", anna, code=renewed["code"], claim=True)).get("needs_login")
    event = (await claim(wire, other_node, path, anna, renewed)).json()
    assert event["matches"][0]["players"] == ids([anna, boris])
    assert [(each["player"], each["count"]) for each in event["log"] if each["act"] == "moved"] == [(anna["id"], 2)]
    assert_refused(await claim(wire, node, path, impostor, anna), 403, "wrong_code")
    assert_refused(await claim(wire, node, path, impostor, {"code": None}), 403, "needs_code")

    await wire.post(node, "/api/accounts", anna, name=f"A{anna['id']}", password=PASSWORD)
    assert_refused(await claim(wire, node, path, impostor, renewed), 409, "entry_of_account")
    await wire.post(node, f"{following}/entrants", anna)


async def test_a_new_link_moves_no_rated_entry_but_outlasts_an_impostors_ban(wire, node):
    path, organiser, _ = await organise(wire, node, 0, rated=True, window_s=DAY_S)
    roster = (await wire.post(node, f"{path}/roster", organiser, text="Anna\nBoris"))["invitations"]
    impostor, boris, anna = [await wire.account(node) for _ in range(3)]
    for who, invitation in zip((impostor, boris), roster, strict=True):
        await wire.post(node, f"{path}/entrants", who, code=invitation["code"])
    await wire.post(node, f"{path}/start", organiser)
    following = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', organiser))['id']}"
    [renewed, _] = (await wire.post(node, f"{path}/invitations/{roster[0]['id']}/renew", organiser))["invitations"]
    assert_refused(await claim(wire, node, path, anna, renewed), 409, "entry_of_account")
    await ban(wire, node, impostor)
    await wire.post(node, f"{following}/entrants", anna, code=renewed["code"])


async def test_an_entry_does_not_slip_past_a_ban_that_is_under_way(wire, node):
    league = await club_league(wire, node)
    (anna, boris), laptop = league.entrants, await wire.guest(node)
    async with node.transaction() as banning:
        await banning.execute("UPDATE players SET banned = true WHERE id = $1", laptop["id"])
        claiming = asyncio.create_task(claim(wire, node, league.path, laptop, anna))
        blocked = "SELECT FROM pg_locks WHERE NOT granted AND $1 = ANY(pg_blocking_pids(pid))"

        async def has_come_to_the_ban():
            return claiming.done() or await banning.fetch(blocked, banning.get_server_pid())

        await eventually(has_come_to_the_ban)
    assert_refused(await claiming, 403, "banned")
    assert (await league.match())["players"] == ids([anna, boris])


async def test_a_login_brings_a_finished_event_although_an_older_node_took_its_deadline(wire, node):
    path, organiser, (anna, boris) = await club(wire, node, 2, window_s=DAY_S)
    await wire.post(node, f"{path}/matches/0/award", organiser, winner=anna["id"])
    annas, boriss = await wire.account(node), await wire.account(node)
    assert len((await wire.get(node, f"/api/players/{anna['id']}/podiums"))["podiums"]) == 1
    await log_in(wire, node, anna, annas)
    await reaches(wire, node, path, lambda event: order(event) == ids([annas, boris]))
    await node.sql("UPDATE entrants SET heir_id = $2 WHERE player_id = $1", boris["id"], boriss["id"])
    async with node.transaction() as connection:
        await wake_finished_stages_with_heirs(connection)
    await reaches(wire, node, path, lambda event: order(event) == ids([annas, boriss]))
    podiums = [(await wire.get(node, f"/api/players/{who['id']}/podiums"))["podiums"] for who in (anna, annas)]
    assert [[each["place"] for each in own] for own in podiums] == [[], [1]]


async def test_a_login_brings_the_entry_and_the_membership_once_no_race_is_on(wire, node, other_node):
    league = await club_league(wire, node, best_of=3)
    (anna, boris), path = league.entrants, league.path
    annas, boriss = await wire.account(node), await wire.account(node)
    await log_in(wire, node, anna, annas, join_guest=False)
    assert await wire.get(node, "/api/me/matches", annas) == {"matches": []}
    await league.play(anna, (), seed=None)
    await log_in(wire, other_node, anna, annas)
    assert (await wire.get(node, "/api/me/matches", annas))["matches"][0]["deal"] == 2

    racer = await league.deal(boris, seed=None)
    for borrower in (annas, boriss):
        await log_in(wire, node, boris, borrower)
    assert (await league.match())["players"] == ids([annas, boris])
    await finish(racer, (), "resign")
    match = await league.match(lambda match: match["wins"] == [1, 0])
    assert match["players"] == ids([annas, boriss])
    following = f"/api/tournaments/{(await league.act('copy'))['id']}"
    await wire.post(node, f"{following}/entrants", boriss)
    for event, expected in ((path, [*ids([annas, boriss]), None]), (following, [None, boriss["id"], None])):
        roster = (await wire.get(node, f"{event}/roster", league.organiser))["invitations"]
        assert [each["player"] and each["player"]["id"] for each in roster] == expected


async def test_a_login_takes_no_entry_of_another_member_whose_browser_it_borrows(wire, node):
    path, organiser, (anna, boris) = await club(wire, node, 2, window_s=DAY_S)
    following = f"/api/tournaments/{(await wire.post(node, f'{path}/copy', organiser))['id']}"
    clara, roster = await wire.account(node), await wire.get(node, f"{path}/roster", organiser)
    await wire.post(node, f"{following}/entrants", clara, code=roster["invitations"][2]["code"])
    await log_in(wire, node, anna, clara)
    assert order(await wire.get(node, path)) == ids([anna, boris])
