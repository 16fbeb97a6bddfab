"""One player's run waits, and the next who asks races its ghost."""

import asyncio
import json

import pytest

from impatience_client import Client
from impatience_engine.variants import VARIANTS
from tests.rig.boards import approve
from tests.rig.duels import SEED, WIN, ask, clear_the_offers, deal, duels_of, play, start
from tests.rig.processes import impatience
from tests.rig.ratings import RATINGS
from tests.rig.replays import verified_replay
from tests.rig.wire import PASSWORD, assert_refused, eventually


@pytest.fixture
async def node(node):
    await clear_the_offers(node)
    return node


def results(race):
    return [(seat["status"], seat["place"]) for seat in race["seats"]]


def has_ghost(race):
    return [seat["ghost"] for seat in race["seats"]] == [False, True]


async def run_answered_by(node, race):
    return await node.sql("SELECT run_id FROM duels WHERE answer_id = $1", race["id"])


async def leave(wire, node, race, who):
    racer = await wire.seat(node, race["id"], who)
    await racer.send("leave")
    await racer.close_code()


async def becomes(wire, node, who, status):
    async def is_so():
        return (await duels_of(wire, node, who))[0][1] == status

    await eventually(is_so)


async def moderator_of(wire, node):
    moderator = await wire.account(node)
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    return moderator


async def test_a_rated_duel_is_one_result_for_both_through_two_kills(wire, own_node):
    site = own_node().start()
    ann, ben = await wire.account(site), await wire.account(site)
    run = await play(wire, site, ann, WIN, None, after_s=100, rated=True)
    assert (run["seed"], run["seats"][0]["rating"]) == (None, None)
    assert await duels_of(wire, site, ann) == [(run["id"], "waiting", None)]
    site.kill()
    racer = await start(wire, site.start(), ben, rated=True)
    assert racer.start["race"]["commitment"] == run["commitment"]
    assert racer.start["race"]["seats"][1]["player"]["id"] == ann["id"]
    site.kill()
    # No first move is needed.
    await site.start().pass_time(racer.race_id, 20)
    racer = await wire.seat(site, racer.race_id, ben)
    await racer.send("hint")
    await racer.until("error", code="no_hints")
    await racer.send_moves(WIN)
    answer_id = (await racer.until("end"))["race"]["id"]
    await approve(wire, site, ben)
    answer = await wire.get(site, f"/api/races/{answer_id}")
    assert (results(answer), answer["seed"]) == ([("cleared", 1), ("unfinished", 2)], SEED)
    gain = answer["seats"][0]["rating_change"]
    assert gain == -answer["seats"][1]["rating_change"] > 0

    for who, race, outcome, change in [(ann, run, "lost", -gain), (ben, answer, "won", gain)]:
        [duel] = (await wire.get(site, "/api/duels", who))["duels"]
        assert duel.items() >= {"race": race["id"], "status": "over", "result": answer["id"]}.items()
        assert (duel["outcome"], duel["rating_change"], duel["unseen"]) == (outcome, change, who is ann)
        path = f"/api/players/{who['id']}"
        assert (await wire.get(site, path))["ratings"]["klondike-1"]["races"] == 1
        assert [each["id"] for each in (await wire.get(site, f"{path}/races"))["races"]] == [answer["id"]]
        assert json.loads((await wire.request(site, "GET", f"{path}/replays")).text)["race"] == answer["id"]
        export = await wire.get(site, "/api/me/export", who)
        assert (export["races"][-1]["rating"], export["duels"][0]["result"]) == (1500 + change, answer["id"])
        await verified_replay(wire, site, race["id"])
    statistics = await wire.get(site, f"/api/players/{ann['id']}/statistics", ben)
    assert statistics["record"] == statistics["head_to_head"] == {"wins": 0, "ties": 0, "losses": 1}
    kept = await site.sql(RATINGS)
    assert impatience("rebuild-ratings", DATABASE_URL=site.database_url).returncode == 0
    assert await site.sql(RATINGS) == kept


async def test_a_waiting_run_gives_nothing_away(wire, node, other_node):
    ann, ben, moderator = await wire.account(node), await wire.guest(node), await moderator_of(wire, node)
    racer = await start(wire, node, ann)
    watcher, path = await wire.watch(other_node, racer.race_id), f"/api/races/{racer.race_id}"
    await racer.send_moves(WIN)
    own = (await racer.until("end"))["race"]
    assert (own["seats"][0]["peak"], own["seed"]) == (52, None)
    assert own == await wire.get(other_node, path, ann)
    assert own == (await wire.get(node, f"/api/players/{ann['id']}/races", ann))["races"][0]

    await watcher.until("end")
    late = await wire.watch(node, racer.race_id)
    assert [{name for name, value in each.items() if value} for each in watcher.all("progress")] == [{"t", "status"}]
    assert (watcher.all("progress")[0]["status"], late.state["clock_ms"]) == ("waiting", 0)
    assert (await wire.get(node, f"{path}/clock"))["end_ms"] == 0
    for race in (watcher.heard[-1]["race"], late.state["race"], await wire.get(node, path, ben)):
        [seat] = race["seats"]
        assert {name for name, value in seat.items() if value} == {"player", "status"}
        assert (seat["status"], race["seed"], race["grade"]) == ("waiting", None, None)

    profile = f"/api/players/{ann['id']}"
    for who in (ann, ben, moderator):
        for method, part in [("GET", "replay"), ("POST", "ghost"), ("GET", "analysis"), ("POST", "analysis")]:
            assert_refused(await wire.request(node, method, f"{path}/{part}", who), 409, "no_replay")
        assert (await wire.request(node, "GET", f"{profile}/replays", who)).text == ""
        assert (await wire.get(node, f"{profile}/statistics", who))["best_times"] == {}
        pages = [f"/{page}/{racer.race_id}" for page in ("race", "watch", "overlay", "replay", "challenge")]
        others = ["/api/me/export", "/api/duels", "/duels", "/api/tv", "/api/races", f"/player/{ann['id']}"]
        for page in [*pages, *others, f"{profile}/races"]:
            text = (await wire.request(node, "GET", page, who)).text
            assert f'"{SEED}"' not in text or page in ("/api/tv", "/api/races"), page
            assert who is ann or (racer.race_id not in text if page in others else '"peak":52' not in text), page
    await wire.post(node, "/api/reports", ben, player=ann["id"], race=racer.race_id)
    cases = (await wire.get(node, "/api/moderation", moderator))["cases"]
    assert [case["evidence"] for case in cases if case["player"]["id"] == ann["id"]] == [{}]

    answer = await play(wire, other_node, ben, last_word="resign")
    assert (await wire.get(node, path))["seats"] == own["seats"]
    assert (await verified_replay(wire, node, racer.race_id))["seed"] == SEED
    cases = (await wire.get(node, "/api/moderation", moderator))["cases"]
    assert any(case["holds_result"] for case in cases if case["race"] == racer.race_id)
    await wire.post(node, "/api/reports", ben, player=ann["id"], race=answer["id"])


async def test_the_answerer_learns_nothing_before_the_deal_and_gains_nothing_by_leaving(wire, node, other_node):
    ann, ben, cat = [await wire.account(node) for _ in range(3)]
    run = await play(wire, node, ann, WIN[:60], rated=True)
    first = await ask(wire, other_node, ben, rated=True)
    assert has_ghost(first)
    assert (await ask(wire, node, ben, rated=True))["id"] == first["id"]
    racer, watcher = await wire.seat(node, first["id"], ben), await wire.watch(other_node, first["id"])
    await racer.send("ready")
    await racer.until("state", lambda state: state["race"]["status"] == "countdown")
    await racer.send("leave")
    await racer.close_code()
    await watcher.until("end")

    second = await ask(wire, node, ben, rated=True)
    assert await run_answered_by(node, second) == [(run["id"],)]
    assert await duels_of(wire, node, ann) == [(run["id"], "waiting", None)]
    told = [first, second, racer.heard, watcher.heard, await wire.get(node, "/api/duels", ben)]
    for race in (first, second):
        for page in (f"/api/races/{race['id']}", f"/race/{race['id']}", f"/watch/{race['id']}"):
            told.append((await wire.request(node, "GET", page, ben)).text)
        # Nor can a guess at the name be checked.
        report = await wire.request(node, "POST", "/api/reports", ben, json={"player": ann["id"], "race": race["id"]})
        assert_refused(report, 404, "not_found")
        guess = await wire.request(node, "GET", f"/api/players/{ann['id']}/replays?after={race['id']}")
        assert_refused(guess, 400, "malformed")
        terms = {"player": ann["id"], "variant": "klondike-1", "rematch_of": race["id"]}
        assert_refused(await wire.request(node, "POST", "/api/challenges", ben, json=terms), 403, "not_your_race")
    for secret in (ann["id"], ann["name"], run["id"], run["commitment"], "'grade': 'easy'"):
        assert secret not in str(told)
    assert {name for name, value in second["seats"][1].items() if value} == {"player", "status", "ghost"}

    await node.pass_time(second["id"], 40)

    async def is_called_off():
        return await duels_of(wire, node, ben) == []

    await eventually(is_called_off)
    assert (await wire.get(node, f"/api/races/{second['id']}"))["seed"] is None
    assert await node.sql("SELECT FROM deals WHERE seed = $1", SEED) == []
    assert await run_answered_by(node, await ask(wire, node, cat, rated=True)) == [(run["id"],)]


async def test_those_who_ask_at_once_never_get_the_same_run(wire, node, other_node):
    ann = await wire.guest(node)
    runs = [await play(wire, node, ann) for _ in range(3)]
    assert (await wire.get(other_node, "/api/lobby"))["duels"]["klondike-1"] == 3
    askers = [await wire.guest(node) for _ in range(6)]
    races = await asyncio.gather(*(ask(wire, each, who) for who in askers for each in (node, other_node)))
    assert [race["id"] for race in races[::2]] == [race["id"] for race in races[1::2]]
    taken = [(await run_answered_by(node, race))[0][0] for race in races[::2] if has_ghost(race)]
    assert sorted(taken) == sorted(run["id"] for run in runs)
    assert (await wire.get(node, "/api/lobby"))["duels"]["klondike-1"] == 0


async def test_a_run_goes_only_to_one_who_may_meet_its_player(wire, node):
    ann, blocked, blocker, stranger = [await wire.account(node) for _ in range(4)]
    await wire.request(node, "PUT", f"/api/me/blocks/{blocked['id']}", ann)
    await wire.request(node, "PUT", f"/api/me/blocks/{ann['id']}", blocker)
    await play(wire, node, ann)
    for who in (ann, blocked, blocker, bot := await wire.guest(node, bot=True)):
        assert not has_ghost(await ask(wire, node, who))
    assert not has_ghost(await ask(wire, node, stranger, rated=True))
    assert not has_ghost(await ask(wire, node, stranger, "vegas"))
    assert has_ghost(await ask(wire, node, stranger, " Klondike-1 "))
    for body, code in [({"variant": "vegas", "rated": True}, "unrated_only"), ({"variant": "go"}, "unknown_variant")]:
        assert_refused(await wire.request(node, "POST", "/api/duels", bot, json=body), 400, code)


async def test_a_bad_run_cant_be_hidden_behind_a_block_until_it_expires(wire, node, other_node):
    ann, ben = await wire.account(node), await wire.account(node)
    run = await play(wire, node, ann, last_word="resign", rated=True)
    await wire.request(node, "PUT", f"/api/me/blocks/{ben['id']}", ann)

    async def pass_six_days():
        earlier = "expires_at = expires_at - interval '6 days', due_at = due_at - interval '6 days'"
        await node.sql(f"UPDATE duels SET {earlier} WHERE run_id = $1", run["id"])

    await pass_six_days()
    own = await ask(wire, other_node, ben, rated=True)
    assert not has_ghost(own)
    await leave(wire, node, own, ben)
    await pass_six_days()
    await wire.request(node, "DELETE", f"/api/me/blocks/{ben['id']}", ann)
    assert await run_answered_by(node, await ask(wire, node, ben, rated=True)) == [(run["id"],)]


async def test_a_run_cant_be_held_by_asking_again_and_again(wire, own_node):
    site = own_node(IMPATIENCE_RATE_LIMITS="on").start()
    ann, holder, cat = [await wire.guest(site) for _ in range(3)]
    await play(wire, site, ann)
    for variant in ("klondike-1", "klondike-1", "vegas", "vegas"):
        await leave(wire, site, await ask(wire, site, holder, variant), holder)
    await site.pass_time((await ask(wire, site, holder))["id"], 40)

    async def is_called_off():
        return await duels_of(wire, site, holder) == []

    await eventually(is_called_off)
    refusal = await wire.request(site, "POST", "/api/duels", holder, json={"variant": "klondike-1"})
    assert_refused(refusal, 429, "duels_called_off")
    assert 3000 < refusal.json()["retry_after_s"] <= 3600
    assert has_ghost(await ask(wire, site, cat))
    await site.sql("UPDATE races SET ended_at = ended_at - interval '1 hour'")
    await ask(wire, site, holder)


async def test_a_near_rating_comes_first_and_then_the_oldest(wire, node):
    racers = []
    for rating in (2000, 1650, 1500):
        who = await wire.account(node)
        await node.sql("INSERT INTO ratings VALUES ($1, 'klondike-1', $2, 100, 9, false, false)", who["id"], rating)
        racers.append(await start(wire, node, who, rated=True))
    for racer in racers:
        await racer.send("stop")
        await racer.until("end")
    for racer in (racers[1], racers[2], racers[0]):
        race = await ask(wire, node, await wire.account(node), rated=True)
        assert await run_answered_by(node, race) == [(racer.race_id,)]


async def test_five_runs_may_wait_and_an_undealt_one_does_not_count(wire, node):
    ann, ben = await wire.guest(node), await wire.guest(node)
    undealt = await ask(wire, node, ann)
    await leave(wire, node, undealt, ann)
    assert await duels_of(wire, node, ann) == []
    theirs = await start(wire, node, ben)
    for _ in range(5):
        await play(wire, node, ann, last_word="resign")
    refusal = await wire.request(node, "POST", "/api/duels", ann, json={"variant": "vegas"})
    assert_refused(refusal, 429, "too_many_duels")
    assert refusal.json()["limit"] == 5
    await theirs.send("stop")
    await theirs.until("end")
    assert has_ghost(await ask(wire, node, ann))


@pytest.mark.parametrize(
    ("moves", "last_word", "expected"),
    [([], "resign", [("resigned", 1), ("resigned", 1)]), ([], "stop", [("stopped", 1), ("resigned", 2)]),
     (WIN, None, [("cleared", 1), ("resigned", 2)])],
    ids=["resigning", "stopping", "clearing"],
)  # fmt: skip
async def test_a_run_that_resigned_stays_resigned(wire, node, moves, last_word, expected):
    await play(wire, node, await wire.guest(node), WIN[:-1], "resign", after_s=100)
    answer = await play(wire, node, await wire.guest(node), moves, last_word)
    assert results(answer) == expected
    await verified_replay(wire, node, answer["id"])


async def test_a_long_think_in_a_run_is_not_taken_for_idleness(wire, node):
    await play(wire, node, await wire.guest(node), WIN, None, after_s=200)
    answer = await play(wire, node, await wire.guest(node), WIN[:-1])
    assert results(answer) == [("stopped", 2), ("cleared", 1)]


async def test_an_abandoned_run_and_an_abandoned_answer_both_count(wire, node):
    ann, ben = await wire.account(node), await wire.account(node)
    for who, moves in ((ann, WIN[:60]), (ben, [])):
        racer = await start(wire, node, who, rated=True)
        await racer.send_moves(moves)
        if moves:
            await racer.until("ok", n=len(moves))
        await racer.connection.close()
        await node.pass_time(racer.race_id, 3600)

        async def is_over(race_id=racer.race_id):
            return (await wire.get(node, f"/api/races/{race_id}"))["status"] == "over"

        await eventually(is_over)
    await approve(wire, node, ann)
    [duel] = (await wire.get(node, "/api/duels", ann))["duels"]
    assert (duel["outcome"], duel["rating_change"] > 0) == ("won", True)
    await verified_replay(wire, node, duel["result"])


async def test_the_answerer_has_their_lag_credit_against_a_ghost(wire, node, other_node):
    run = await play(wire, node, await wire.guest(node), WIN, None, after_s=60)
    racer = await start(wire, node, ben := await wire.guest(node))
    await node.sql("UPDATE seats SET credit_ms = 50000 WHERE race_id = $1 AND ghost IS NULL", racer.race_id)
    await node.pass_time(racer.race_id, 80)
    racer = await wire.seat(other_node, racer.race_id, ben)
    assert [seat["status"] for seat in racer.state["race"]["seats"]] == ["playing", "cleared"]
    await racer.send_moves(WIN)
    answer = (await racer.until("end"))["race"]
    assert results(answer) == [("cleared", 1), ("cleared", 2)]
    assert answer["seats"][1]["time_ms"] == run["seats"][0]["time_ms"]


async def test_a_runs_time_reaches_the_board_at_the_end_and_an_answers_never(wire, node):
    # Nobody judges a bot's pace.
    ann, ben = [await wire.guest(node, bot=True) for _ in range(2)]
    times = "SELECT player_id FROM best_times WHERE player_id = ANY($1)"
    await play(wire, node, ann, WIN, None, after_s=100)
    assert await node.sql(times, [ann["id"], ben["id"]]) == []
    await play(wire, node, ben, WIN, None)
    assert await node.sql(times, [ann["id"], ben["id"]]) == [(ann["id"],)]


async def test_a_run_expires_unrated_after_a_week_unless_it_is_being_answered(wire, node, other_node):
    ann, ben = await wire.account(node), await wire.account(node)
    taken, run = [await play(wire, node, ann, rated=True) for _ in range(2)]
    answer = await ask(wire, node, ben, rated=True)
    await node.sql(
        """UPDATE duels SET expires_at = expires_at - interval '7 days', due_at = due_at - interval '7 days'
           WHERE player_id = $1""",
        ann["id"],
    )
    await becomes(wire, other_node, ann, "expired")
    assert await duels_of(wire, node, ann) == [(run["id"], "expired", None), (taken["id"], "waiting", None)]
    assert (await verified_replay(wire, node, run["id"]))["seed"] == SEED
    assert (await wire.get(node, f"/api/races/{taken['id']}", ann))["seed"] is None
    await leave(wire, node, answer, ben)
    assert not has_ghost(await ask(wire, node, ben, rated=True))
    assert (await wire.get(node, f"/api/players/{ann['id']}"))["ratings"] == {}

    lobby = await wire.socket(other_node, "/ws/lobby", ann)
    assert (await lobby.until("duels_ended"))["count"] > 0
    assert (await wire.request(node, "PUT", f"/api/duels/{run['id']}/seen", ann)).is_success
    assert not (await wire.get(node, "/api/duels", ann))["duels"][0]["unseen"]


async def cut_off_at_the_time_limit(wire, site, who):
    """Makes one move, and comes back once the time limit has passed while the only node was down."""
    racer = await start(wire, site, who, rated=True)
    await racer.send("move", n=1, m="draw")
    await racer.until("ok")
    site.kill()
    # So that a ghost's moves come before the limit, however slowly its run's were sent.
    await site.pass_time(racer.race_id, 10)
    await site.sql(
        "UPDATE races SET time_limit_s = ceil(extract(epoch FROM now() - started_at)) WHERE id = $1", racer.race_id
    )
    await site.sql("UPDATE deadlines SET due_at = now()")
    await asyncio.sleep(1.5)
    await wire.seat(site.start(), racer.race_id, racer.who)


@pytest.mark.parametrize("is_answer", [False, True])
async def test_a_fault_that_leaves_a_doubt_voids_the_run(wire, own_node, is_answer):
    site = own_node().start()
    ann, ben = await wire.account(site), await wire.account(site)
    if is_answer:
        # A lead of one card is one that the lost time could have made up.
        first_card_home = next(n for n, move in enumerate(WIN, 1) if move.endswith(">f"))
        await play(wire, site, ann, WIN[:first_card_home], rated=True)
    await cut_off_at_the_time_limit(wire, site, ben if is_answer else ann)
    await becomes(wire, site, ann, "expired")
    [duel] = (await wire.get(site, "/api/duels", ann))["duels"]
    assert (duel["void"], duel["unseen"], duel["result"], await site.sql("TABLE ratings")) == (True, True, None, [])
    assert not duel["withdrawn"]
    assert not has_ghost(await ask(wire, site, await wire.account(site), rated=True))


async def test_a_fault_too_short_to_have_mattered_leaves_the_run_its_win(wire, own_node):
    site = own_node().start()
    ann, ben = await wire.account(site), await wire.account(site)
    await play(wire, site, ann, WIN[:-1], rated=True)
    await cut_off_at_the_time_limit(wire, site, ben)
    ended = "SELECT id FROM races WHERE capacity = 2 AND ended_at IS NOT NULL"
    [(answer_id,)] = await eventually(lambda: site.sql(ended))
    answer = await wire.get(site, f"/api/races/{answer_id}", ben)
    assert (answer["status"], [seat["place"] for seat in answer["seats"]]) == ("over", [2, 1])


@pytest.mark.parametrize(("after_s", "status"), [(0, "over"), (60, "aborted")])
async def test_a_run_whose_clear_a_fault_held_up_is_not_beaten_within_that_fault(wire, node, after_s, status):
    run = await play(wire, node, await wire.guest(node), WIN, None, after_s=100)
    await node.sql("UPDATE duels SET held_up_ms = 50000 WHERE run_id = $1", run["id"])
    assert (await play(wire, node, await wire.guest(node), WIN, None, after_s))["status"] == status


@pytest.mark.parametrize("is_restore", [False, True], ids=["crash", "restore"])
async def test_no_run_is_dealt_again_after_a_restore_but_a_crash_keeps_them(wire, own_node, is_restore):
    site = own_node().start()
    ann, ben = await wire.guest(site), await wire.guest(site)
    taken, _ = [await play(wire, site, ann, seed=seed) for seed in ("one", "two")]
    answer = await ask(wire, site, ben)
    site.kill()
    writer = "'0'" if is_restore else "pg_current_xact_id()::xid"
    await site.sql(f"UPDATE site SET written_by = {writer}, postgres_started_at = NULL")
    site.start()

    async def is_called_off():
        return (await wire.get(site, f"/api/races/{answer['id']}"))["status"] == "aborted"

    await eventually(is_called_off)
    race = await ask(wire, site, ben)
    assert has_ghost(race) != is_restore
    if is_restore:
        await becomes(wire, site, ann, "expired")
    else:
        assert (await deal(wire, site, race, ben)).start["race"]["commitment"] == taken["commitment"]


@pytest.mark.parametrize("is_ban", [False, True], ids=["deletion", "ban"])
async def test_the_runs_of_a_player_who_has_gone_expire_and_one_being_answered_resigns(wire, node, is_ban):
    ann, ben = await wire.account(node), await wire.account(node)
    _, run = [await play(wire, node, ann, WIN[:-1], after_s=100, rated=True) for _ in range(2)]
    racer = await start(wire, node, ben, rated=True)
    if is_ban:
        moderator = await moderator_of(wire, node)
        await wire.post(node, "/api/reports", moderator, player=ann["id"])
        [(case_id,)] = await node.sql("SELECT id FROM cases WHERE player_id = $1 AND kind = 'name'", ann["id"])
        await wire.post(node, f"/api/moderation/cases/{case_id}", moderator, act="ban")
    else:
        await wire.post(node, "/api/me/delete", ann, password=PASSWORD)
    assert not has_ghost(await ask(wire, node, await wire.account(node), rated=True))
    answer = (await racer.until("end"))["race"]
    assert (results(answer), answer["seats"][0]["rating_change"] > 0) == ([("unfinished", 1), ("resigned", 2)], True)
    await verified_replay(wire, node, answer["id"])

    async def is_open():
        return (await wire.get(node, f"/api/races/{run['id']}"))["seed"]

    await eventually(is_open)
    if is_ban:
        await wire.request(node, "DELETE", f"/api/moderation/bans/{ann['id']}", moderator)
        ann = await wire.post(node, "/api/login", name=ann["name"], password=PASSWORD)
        duels = (await wire.get(node, "/api/duels", ann))["duels"]
        assert [(duel["status"], duel["withdrawn"]) for duel in duels] == [("expired", True), ("over", False)]


async def test_a_listener_on_another_node_hears_when_their_run_is_answered(wire, node, other_node):
    ann = await wire.guest(node)

    async def is_playing():
        return [duel["playing"] for duel in (await wire.get(node, "/api/duels", ann))["duels"]]

    lobby = await wire.socket(other_node, "/ws/lobby", ann)
    run = await start(wire, node, ann)
    assert await is_playing() == [True]
    await run.send("stop")
    await run.until("end")
    answer = await start(wire, node, await wire.guest(node))
    assert await is_playing() == [False]
    await answer.send("resign")
    assert (await lobby.until("duels_ended"))["count"] == 1


async def test_a_guests_duels_join_the_account_which_is_never_dealt_its_own_run(wire, node):
    account, guest, other = await wire.account(node), await wire.guest(node), await wire.guest(node)
    against_itself = await play(wire, node, guest)
    answer = await play(wire, node, account)
    decided = await play(wire, node, guest)
    result = await play(wire, node, other)
    waiting = await play(wire, node, guest)
    unfinished = await start(wire, node, guest)
    await wire.post(node, "/api/login", guest, name=account["name"], password=PASSWORD)
    await unfinished.send("stop")
    await unfinished.until("end")

    assert await duels_of(wire, node, account) == [
        (waiting["id"], "waiting", None),
        (decided["id"], "over", result["id"]),
        (answer["id"], "over", answer["id"]),
    ]
    assert [race for race, *_ in await duels_of(wire, node, guest)] == [unfinished.race_id, against_itself["id"]]
    for race, seated in [(result, [other, account]), (answer, [account, guest])]:
        seats = (await wire.get(node, f"/api/races/{race['id']}"))["seats"]
        assert [seat["player"]["id"] for seat in seats] == [who["id"] for who in seated]
    assert (await wire.get(node, f"/api/races/{waiting['id']}", account))["seed"] is None
    assert not has_ghost(await ask(wire, node, account))


async def test_thrown_duels_are_flagged_as_traded_wins(wire, node):
    ann, ben = await wire.account(node), await wire.account(node)
    for _ in range(5):
        await play(wire, node, ann, last_word="resign", after_s=20, rated=True)
        await play(wire, node, ben, rated=True)
    flagged = await node.sql("SELECT FROM cases WHERE kind = 'trading' AND player_id IN ($1, $2)", ann["id"], ben["id"])
    assert len(flagged) == 2


@pytest.mark.parametrize("variant", VARIANTS)
async def test_the_client_plays_a_duel_of_any_variant(node, other_node, variant):
    async with Client(node.url) as first, Client(other_node.url) as second:
        for client in (first, second):
            await client.become_guest()
            race = await client.duel(variant)
            await node.sql("UPDATE races SET countdown_s = 0 WHERE id = $1", race.id)
            async with client.join(race.id) as racer:
                await racer.ready()
                assert await racer.play(racer.legal_moves()[0])
                await racer.stop()
                await racer.result()
        [duel] = await first.duels()
        assert (duel.status, duel.result) == ("over", race.id)
        assert [len(seat.moves) for seat in (await first.replay(race.id)).seats] == [1, 1]
