"""Scripts on the boards, and what excuses a burst. The scripted play and the human-like play are both simulated."""

import asyncio
from types import SimpleNamespace

import pytest

from impatience_engine import Game
from tests.rig.link import link_to
from tests.rig.processes import impatience
from tests.rig.scripted import BOARD, DAILY, LINE, SCOUTED, SEED, daily, finish, practice, scripted_clear, stock
from tests.rig.wire import PASSWORD, eventually

FIDGET = [next(move for move in Game("backbone", SEED).legal_moves() if ">" in move), "undo"]


@pytest.fixture
async def site(own_node, wire):
    site = own_node().start()
    site.moderator = await wire.account(site)
    await site.sql("UPDATE players SET moderator = true WHERE id = $1", site.moderator["id"])
    return site


async def unhurried_clear(wire, site, race_id, racer):
    """Sees the stock, then loses the link for five minutes, and in that time plays a line with a slip in it."""
    await racer.send_moves(["draw"] * 20)
    await racer.until("ok", n=20)
    racer = await after_an_outage(wire, site, race_id, racer, 30)
    await racer.send_moves(SCOUTED[20:74], 21)
    await racer.until("ok", n=74)
    await finish(await after_an_outage(wire, site, race_id, racer, 300), FIDGET + LINE, 75)


async def after_an_outage(wire, site, race_id, racer, seconds):
    await racer.connection.close()
    gone = "SELECT FROM seats WHERE race_id = $1 AND player_id = $2 AND node_id IS NULL"
    await eventually(lambda: site.sql(gone, race_id, racer.who["id"]))
    await site.pass_time(race_id, seconds)
    return await wire.seat(site, race_id, racer.who)


async def cases(wire, site):
    return (await wire.get(site, "/api/moderation", site.moderator))["cases"]


async def rule(wire, site, case, act):
    await wire.post(site, f"/api/moderation/cases/{case['id']}", site.moderator, act=act)


async def times(wire, site):
    return [entry["time_ms"] for entry in (await wire.get(site, BOARD))["by_time"]]


async def held_times(wire, site, who, reader):
    return (await wire.get(site, f"/api/players/{who['id']}/statistics", reader))["held_times"]


async def test_a_scouted_clear_waits_for_a_moderator_while_the_honest_best_stands(wire, site):
    ann = await wire.account(site)
    await unhurried_clear(wire, site, *await practice(wire, site, ann))
    [honest_ms] = await times(wire, site)
    races = [await scripted_clear(wire, site, ann) for _ in range(2)]
    flagged = await cases(wire, site)
    assert [(case["race"], case["kind"], case["holds_result"]) for case in flagged] == [
        (race_id, "pace", True) for race_id in races
    ]
    restart = flagged[0]["evidence"]["findings"]["restart"]
    assert restart.items() >= {"at_move": 74, "cards_seen": 73, "moves": len(LINE), "wasted": 0}.items()
    faster, slower = sorted(flagged, key=lambda case: case["evidence"]["result"]["time_ms"])
    faster_ms, slower_ms = (case["evidence"]["result"]["time_ms"] for case in (faster, slower))
    await asyncio.to_thread(impatience, "rebuild-ratings", DATABASE_URL=site.database_url)
    await rule(wire, site, slower, "rename")
    assert await times(wire, site) == [honest_ms]
    assert await held_times(wire, site, ann, ann) == {"backbone": faster_ms}
    assert await held_times(wire, site, ann, site.moderator) == {}

    await rule(wire, site, slower, "dismiss")
    assert await times(wire, site) == [slower_ms]
    await rule(wire, site, faster, "ban")
    assert await times(wire, site) == await cases(wire, site) == []
    await wire.request(site, "DELETE", f"/api/moderation/bans/{ann['id']}", site.moderator)
    assert await times(wire, site) == [slower_ms]
    assert [case["id"] for case in await cases(wire, site)] == [faster["id"]]
    await rule(wire, site, faster, "dismiss")
    assert await times(wire, site) == [faster_ms]


async def test_a_guests_scripted_results_reach_neither_board_by_signing_up(wire, site, not_near_midnight):
    guest = await wire.guest(site)
    await scripted_clear(wire, site, guest)
    race_id, racer = await daily(wire, site, guest)
    await finish(racer, SCOUTED)
    await wire.post(site, "/api/accounts", guest, name="Scout", password=PASSWORD)
    own = await wire.get(site, DAILY, guest)
    assert (await times(wire, site), own["board"], own["ranked"], own["held"]) == ([], [], 0, True)
    assert (await wire.get(site, DAILY))["held"] is False

    await rule(wire, site, (await cases(wire, site))[1], "dismiss")
    own = await wire.get(site, DAILY, guest)
    assert ([entry["race"] for entry in own["board"]], own["held"], await times(wire, site)) == ([race_id], False, [])


async def test_a_guests_unflagged_time_is_ranked_once_they_sign_up(wire, site):
    guest = await wire.guest(site)
    await unhurried_clear(wire, site, *await practice(wire, site, guest))
    assert await times(wire, site) == []
    await wire.post(site, "/api/accounts", guest, name="Patient", password=PASSWORD)
    assert [entry["player"]["id"] for entry in (await wire.get(site, BOARD))["by_time"]] == [guest["id"]]


async def test_one_players_flags_and_those_on_guests_do_not_bury_a_report(wire, site):
    guest, ann = await wire.guest(site), await wire.account(site)
    races = [await scripted_clear(wire, site, who) for who in [guest] + [ann] * 6]
    await wire.post(site, "/api/reports", guest, player=ann["id"], race=races[-1])
    docket = await cases(wire, site)
    assert [case["race"] for case in docket] == [*races[1:], races[0]]
    assert (docket[5]["kind"], docket[5]["evidence"]["findings"]["restart"]["wasted"]) == ("race", 0)


@pytest.mark.parametrize("was_silent", [False, True])
async def test_a_rated_win_in_one_burst_after_fifty_seconds_is_flagged(wire, site, was_silent):
    """Even a real silence can't have shown the cards that the burst plays."""
    await stock(site)
    pair = [await wire.account(site) for _ in range(2)]
    race_id, script, rival = await wire.match(site, pair, "backbone", rated=True)
    for racer in (script, rival):
        await racer.send_moves(FIDGET)
        await racer.until("ok", n=2)
    if was_silent:
        script = await after_an_outage(wire, site, race_id, script, 50)
    else:
        await site.pass_time(race_id, 50)
        script = await wire.seat(site, race_id, script.who)
    await finish(script, LINE, 3)
    [case] = await cases(wire, site)
    assert (case["player"]["id"], case["evidence"]["findings"].keys()) == (pair[0]["id"], {"pace", "unseen"})
    assert await times(wire, site) == []


async def test_only_a_link_that_was_really_silent_excuses_a_burst(wire, site, not_near_midnight):
    """Four racers wait 8 s in earnest, and each then ends their race with a burst that a hand needs 7 s for."""

    async def race(is_silent, reconnects):
        who = await wire.account(site)
        async with link_to(site) as link:
            race_id, racer = await daily(wire, site, who, SimpleNamespace(url=f"http://127.0.0.1:{link.port}"))
            if is_silent:
                link.flowing.clear()
            await asyncio.sleep(8)
            if reconnects:
                racer = await wire.seat(site, race_id, who)
            await racer.send_moves(FIDGET * 35)
            await racer.send("stop")
            link.flowing.set()
            await racer.until("end")
        return (await wire.get(site, DAILY, who))["held"]

    held = await asyncio.gather(race(False, False), race(False, True), race(True, False), race(True, True))
    assert held == [True, True, False, False]


async def test_a_time_counts_only_from_a_race_with_one_seat_on_an_unseen_deal(wire, site):
    ann, ben = await wire.account(site), await wire.account(site)
    for terms in ({"spectate": "open"}, {"seed": SEED, "deal": "any"}):
        await unhurried_clear(wire, site, *await practice(wire, site, ann, **terms))
    await stock(site)
    race_id = await wire.room(site, ann, variant="backbone", seats=2, deal="winnable")
    racers = [await wire.seat(site, race_id, who) for who in (ann, ben)]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("start")
    await unhurried_clear(wire, site, race_id, racers[0])
    await stock(site)
    race_id, racer, _ = await wire.match(site, [ann, await wire.guest(site)], "backbone")
    await unhurried_clear(wire, site, race_id, racer)
    assert await times(wire, site) == await cases(wire, site) == []

    race_id, racer = await practice(wire, site, ann)
    await unhurried_clear(wire, site, race_id, racer)
    assert await site.sql("SELECT race_id FROM best_times") == [(race_id,)]
