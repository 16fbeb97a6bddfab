"""Leagues played through real sockets."""

from datetime import UTC, datetime, timedelta

import pytest

from tests.rig.boards import approve
from tests.rig.events import ids, order, reaches
from tests.rig.leagues import DAY_S, League
from tests.rig.replays import verified_replay
from tests.rig.time_trials import SEED, WIN, finish
from tests.rig.topics import Follower
from tests.rig.wire import assert_refused, eventually


def days_left(match):
    return round((datetime.fromisoformat(match["due_at"]) - datetime.now(UTC)) / timedelta(days=1), 2)


def is_over(match):
    return match["status"] == "over"


def in_days(days):
    return (datetime.now(UTC) + timedelta(days=days)).isoformat()


async def test_two_runs_stay_secret_until_they_are_placed_and_rated_like_one_race(wire, node, other_node):
    ann, bob = accounts = [await wire.account(node) for _ in range(2)]
    league = await League.start(wire, node, 0, accounts, rated=True)
    news = await (await wire.socket(other_node, "/ws/lobby", bob)).until("match_news")
    assert (news["reason"], news["match"]["rival"]["id"], news["match"]["deal"]) == ("opened", ann["id"], 1)
    assert days_left(await league.match()) == 7

    run = await league.play(ann, WIN[:-1])
    match = await league.match(lambda match: match["played"])
    assert (match["played"], match["races"], match["live_race"]) == ([ann["id"]], [], None)
    assert (run["seed"], run["seats"][0]["peak"] > 0) == (None, True)
    seen = await wire.get(other_node, f"/api/races/{run['id']}", bob)
    assert (seen["seed"], seen["seats"][0]["peak"], seen["seats"][0]["status"]) == (None, 0, "waiting")
    assert_refused(await wire.request(node, "GET", f"/api/races/{run['id']}/replay", ann), 409, "no_replay")
    assert_refused(await league.ask(ann), 409, "already_played")
    assert_refused(await league.ask(league.organiser), 403, "not_your_race")
    assert (await wire.get(node, "/api/me/matches", ann))["matches"][0]["deal"] is None

    racer = await league.deal(bob, node=other_node, seed=None)
    assert (racer.start["race"]["commitment"], len(racer.start["race"]["seats"])) == (run["commitment"], 1)
    assert_refused(await league.ask(bob), 409, "already_racing")
    for who in accounts:
        assert_refused(await wire.request(node, "POST", f"{league.path}/withdraw", who), 409, "run_awaits_result")
    await finish(racer, WIN)
    match = await league.match(is_over)
    assert (match["winner"], match["outcome"], sorted(match["played"])) == (bob["id"], "played", sorted(ids(accounts)))
    [result] = match["races"]
    replay = await verified_replay(wire, other_node, result)
    assert [(seat["player"], seat["place"], len(seat["moves"])) for seat in replay["seats"]] == [
        (ann["id"], 2, len(WIN) - 1),
        (bob["id"], 1, len(WIN)),
    ]
    # No hand is as quick as a test, so the winning run is flagged, and its points wait for a moderator.
    assert (await wire.get(node, f"/api/races/{result}"))["seats"][1]["rating"] is None
    await approve(wire, node, bob)
    loser, winner = (await wire.get(node, f"/api/races/{result}"))["seats"]
    assert loser["rating_change"] < 0 < winner["rating_change"]
    opened = await wire.get(node, f"/api/races/{run['id']}", bob)
    assert (opened["seed"], opened["billing"]["result"], opened["seats"][0]["rating"]) == (SEED, result, None)
    briefing = await (await wire.socket(node, "/ws/lobby", ann)).until("briefing")
    assert (briefing["reason"], briefing["race"], briefing["next"]) == ("lost", result, "over")
    assert await wire.get(node, "/api/me/matches", ann) == {"matches": []}


async def test_nothing_tells_a_rival_when_a_run_is_made(wire, node, other_node):
    league = await League.start(wire, node, 2, best_of=3)
    ann, bob = league.entrants
    assert (await wire.request(node, "PUT", f"/api/me/follows/{ann['id']}", bob)).is_success

    async def seen_by_bob():
        [followed] = (await wire.get(node, "/api/me/follows", bob))["follows"]
        return followed | {"online": None}, await wire.get(node, league.path), await wire.get(other_node, league.path)

    before = await seen_by_bob()
    anns = await Follower.open(wire, other_node, ann, "my_matches")
    await anns.until("my_matches")
    for where in (node, other_node):
        racer = await league.deal(ann, node=where, seed=None)
        assert await seen_by_bob() == before
        await finish(racer, (), "resign")
    await anns.until("my_matches", lambda own: own["matches"][0]["deal"] == 3)
    assert await seen_by_bob() == before
    await league.play(ann, (), seed=None)
    event = await reaches(wire, other_node, league.path, lambda event: event["matches"][0]["played"])
    assert event["version"] == before[1]["version"] + 1


async def test_a_public_change_that_comes_with_a_run_raises_the_version(wire, node):
    league = await League.start(wire, node, 4, best_of=3)
    matches = (await wire.get(node, league.path))["matches"]
    ann = next(who for who in league.entrants if who["id"] == matches[0]["players"][0])
    await league.pass_time(7 * DAY_S + 1)
    before = await reaches(wire, node, league.path, lambda event: event["matches"][0]["outcome"])
    [match] = (await wire.get(node, "/api/me/matches", ann))["matches"]

    # Her first run of three ends her absence from the standings.
    await league.play(ann, (), match=match["match"], seed=None)
    event = await reaches(wire, node, league.path, lambda event: event["version"] > before["version"])
    assert [row["player"] for row in event["standings"] if not row.get("is_absent")] == [ann["id"]]

    # A ban leaves such a deadline, and here one change takes it together with a run's.
    run = (await league.ask(ann, match["match"])).json()
    wake = "INSERT INTO tournament_deadlines VALUES ($1, '-infinity', NULL), ($1, '-infinity', $2)"
    await node.sql(wake, league.id, run["id"])
    await reaches(wire, node, league.path, lambda later: later["version"] > event["version"])


async def test_asking_costs_nothing_until_the_deal_and_both_may_race_at_once(wire, node, other_node):
    league = await League.start(wire, node, 2, deal="winnable")
    ann, bob = league.entrants
    await node.sql("DELETE FROM deals")
    await node.sql("INSERT INTO deals (variant, grade, seed) VALUES ('klondike-1', 'easy', $1)", SEED)
    first = (await league.ask(ann)).json()
    assert (await league.ask(ann, node=other_node)).json()["id"] == first["id"]
    bobs = await league.deal(bob, seed=None)
    await node.pass_time(first["id"], 31)
    await wire.get_once(node, f"/api/races/{first['id']}", ann, lambda race: race["status"] == "aborted")
    assert not await node.sql("SELECT FROM deals WHERE seed = $1", SEED)

    anns = await league.deal(ann, seed=None)
    assert anns.race != first["id"]
    assert anns.start["race"]["commitment"] == bobs.start["race"]["commitment"]
    assert (await finish(bobs, WIN, "resign"))["seed"] is None
    await finish(anns, WIN[:5], "resign")
    assert (await league.match(is_over))["winner"] == bob["id"]


async def test_in_a_best_of_three_one_may_race_every_deal_before_the_other_begins(wire, node):
    league = await League.start(wire, node, 2, best_of=3, format="single")
    ann, bob = league.entrants
    runs = [await league.play(ann, (), "resign", seed=None) for _ in range(3)]
    assert [run["billing"]["deal"] for run in runs] == [1, 2, 3]
    assert len({run["commitment"] for run in runs}) == 3
    assert (await league.match(lambda match: match["played"]))["played"] == [ann["id"]]

    # The first is a tie, which in a bracket calls for a fourth deal, and time to play it.
    await league.pass_time(6 * DAY_S)
    assert (await league.play(bob, (), "resign", seed=None))["commitment"] == runs[0]["commitment"]
    match = await league.match(lambda match: not match["played"])
    assert (days_left(match), match["wins"]) == (7, [0, 0])
    assert (await wire.get(node, f"/api/races/{runs[1]['id']}"))["seed"] is None
    for run in runs[1:]:
        assert (await league.play(bob, (), seed=None))["commitment"] == run["commitment"]
    match = await league.match(is_over)
    assert (match["winner"], match["wins"], len(match["races"])) == (bob["id"], [0, 2], 3)


async def test_whoever_has_not_played_in_time_forfeits_but_a_run_under_way_counts(wire, node):
    league = await League.start(wire, node, 4)
    by_id = {who["id"]: who for who in league.entrants}
    (ann, bob), (cat, dan) = [[by_id[each] for each in (await league.match(number=n))["players"]] for n in (0, 1)]
    assert_refused(await league.ask(ann, 2), 409, "match_not_open")
    run = await league.play(ann, ())
    await league.play(cat, (), match=1)
    await league.pass_time(6.5 * DAY_S)
    lobby = await wire.socket(node, "/ws/lobby", bob)
    await lobby.until("match_news", reason="nearly_due")
    late = await league.deal(dan, 1)

    await league.pass_time(DAY_S)
    match = await league.match(is_over)
    assert (match["outcome"], match["winner"], match["played"]) == ("forfeit", ann["id"], [ann["id"]])
    assert (await lobby.until("briefing"))["reason"] == "missed_window"
    assert (await wire.get(node, f"/api/races/{run['id']}"))["seed"] == SEED
    assert_refused(await league.ask(bob), 409, "match_not_open")
    await finish(late, WIN)
    assert (await league.match(is_over, 1))["winner"] == dan["id"]
    assert days_left(await league.match(number=2)) == 7


@pytest.mark.parametrize("is_aborted", [True, False])
async def test_a_spoiled_run_has_its_deal_replaced_for_both_with_time_to_play(wire, node, is_aborted):
    league = await League.start(wire, node, 2)
    ann, bob = league.entrants
    racer = await league.deal(ann)
    await node.pass_time(racer.race, 60)
    run = await finish(await wire.seat(node, racer.race, ann), WIN)
    await league.pass_time(6 * DAY_S)
    racer = await league.deal(bob)
    if is_aborted:
        void = "WITH void AS (UPDATE races SET is_void = true WHERE id = $1) INSERT INTO deadlines VALUES ($1, now())"
        await node.sql(void, racer.race)
    else:
        # Ann is slower, but by less than a fault of ours may have cost her.
        await node.sql("UPDATE seats SET held_up_ms = 0 WHERE race_id = $1", run["id"])
        await finish(racer, WIN)
    match = await league.match(lambda match: days_left(match) == 7)
    assert (match["status"], match["played"], match["wins"]) == ("running", [], [0, 0])
    await (await wire.socket(node, "/ws/lobby", ann)).until("match_news", reason="new_deal")
    again = [await league.play(who, (), seed=None) for who in (ann, bob)]
    assert again[0]["commitment"] == again[1]["commitment"] != run["commitment"]
    assert (await league.match(is_over))["outcome"] == "tie"


async def test_the_organiser_extends_pauses_and_corrects(wire, node):
    league = await League.start(wire, node, 2)
    ann, bob = league.entrants
    extend = f"{league.path}/matches/0/extend"
    assert_refused(await wire.request(node, "POST", extend, ann, json={"due_at": in_days(9)}), 403, "not_organiser")
    for days in (6, 32):
        refused = await wire.request(node, "POST", extend, league.organiser, json={"due_at": in_days(days)})
        assert_refused(refused, 400, "bad_due_time")
    due_at = in_days(9)
    for _ in range(2):
        event = await league.act("matches/0/extend", due_at=due_at)
    assert (days_left(event["matches"][0]), [entry["act"] for entry in event["log"]]) == (9, ["started", "extended"])

    await league.act("pause")
    await league.pass_time(200 * DAY_S)
    assert_refused(await league.ask(ann), 409, "not_running")
    assert days_left((await league.act("pause", paused=False))["matches"][0]) == 9

    run, racer = await league.play(ann), await league.deal(bob)
    match = (await league.act("matches/0/replay"))["matches"][0]
    assert (match["status"], match["played"], days_left(match)) == ("running", [], 7)
    assert (await racer.until("end"))["race"]["status"] == "aborted"
    racer = await league.deal(bob, seed=None)
    assert racer.start["race"]["commitment"] != run["commitment"]
    assert (await league.act("matches/0/award", winner=ann["id"]))["status"] == "over"
    assert (await racer.until("end"))["race"]["status"] == "aborted"
    assert not await node.sql("SELECT FROM races WHERE tournament_id = $1 AND seal IS NOT NULL", league.id)
    assert (await league.act("matches/0/award", winner=bob["id"]))["standings"][0]["player"] == bob["id"]


async def test_a_run_of_the_next_round_forbids_correcting_the_last(wire, node):
    league = await League.start(wire, node, 3, format="single")
    ann, bob, cat = league.entrants
    opener = (await league.match(number=1))["id"]
    await league.act(f"matches/{opener}/award", winner=bob["id"])
    await league.play(ann, (), match=2)
    await league.match(lambda match: match["played"], -1)
    award = f"{league.path}/matches/{opener}/award"
    refused = await wire.request(node, "POST", award, league.organiser, json={"winner": cat["id"]})
    assert_refused(refused, 409, "depended_on")
    await league.act("cancel")
    assert not await node.sql("SELECT FROM races WHERE tournament_id = $1 AND seal IS NOT NULL", league.id)


async def test_a_league_goes_on_through_a_cut_to_a_double_elimination_with_a_second_final(wire, node):
    league = await League.start(wire, node, 2, then={"format": "double", "top": 2})
    ann, bob = league.entrants

    async def beat(stage, winner, loser):
        [match] = (await wire.get_once(node, "/api/me/matches", winner, lambda own: own["matches"]))["matches"]
        assert (match["tournament"], match["rival"]["id"], days_left(match)) == (stage.id, loser["id"], 7)
        await stage.play(winner, (), match=match["match"], seed=None)
        await stage.play(loser, (), "resign", match=match["match"], seed=None)
        return await reaches(
            wire,
            node,
            stage.path,
            lambda event: any(each["id"] == match["match"] and is_over(each) for each in event["matches"]),
        )

    first = await beat(league, bob, ann)
    play_off = League(wire, node, f"/api/tournaments/{first['next']}", league.organiser, [bob, ann])
    for winner, loser in ((bob, ann), (ann, bob), (ann, bob)):
        event = await beat(play_off, winner, loser)
    assert (event["status"], order(event)) == ("over", ids([ann, bob]))
    assert not await node.sql("SELECT FROM races WHERE tournament_id = $1 AND seal IS NOT NULL", play_off.id)


@pytest.mark.parametrize(
    "terms", [{"format": "arena"}, {"format": "time_trial"}, {"spectate": "open"}, {"window_s": 31 * DAY_S + 1}]
)
async def test_terms_that_no_league_can_have_are_refused(wire, node, terms):
    body = {"name": "League", "format": "swiss", "variant": "vegas", "window_s": 60} | terms
    assert_refused(
        await wire.request(node, "POST", "/api/tournaments", await wire.guest(node), json=body), 400, "malformed"
    )


async def test_a_kill_and_a_night_off_cost_no_run_and_no_time_and_a_league_keeps_its_logins(wire, own_node):
    node = own_node().start()
    league = await League.start(wire, node, 2, window_s=DAY_S, format="swiss")
    ann, bob = league.entrants
    racer = await league.deal(ann)
    await racer.send_moves(WIN[:10])
    await racer.until("ok", n=10)
    node.kill()
    racer = await wire.seat(node.start(), racer.race, ann)
    await racer.send_moves(WIN[10:], 11)
    assert (await racer.until("end"))["race"]["seats"][0]["status"] == "cleared"
    await racer.connection.close()
    await league.match(lambda match: match["played"])
    idle = await wire.guest(node)
    node.stop()
    await league.pass_time(1.5 * DAY_S)
    await node.sql(
        """WITH service AS (UPDATE service SET alive_at = alive_at - interval '30 hours'),
                tokens AS (UPDATE tokens SET used_at = now() - interval '100 days')
           UPDATE tournaments SET created_at = started_at"""
    )
    node.start()
    await eventually(lambda: node.sql("SELECT WHERE NOT EXISTS (SELECT FROM players WHERE id = $1)", idle["id"]))
    match = await league.match()
    assert (match["status"], match["played"], days_left(match)) == ("running", [ann["id"]], 0.75)
    await league.play(bob, ())
    assert (await reaches(wire, node, league.path))["standings"][0]["player"] == ann["id"]
