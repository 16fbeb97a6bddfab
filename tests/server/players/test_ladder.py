"""Rated races, the boards, and moderation."""

import asyncio
from contextlib import asynccontextmanager

import asyncpg
import pytest

from tests.engine.tables import VECTORS, winning_game
from tests.rig.accounts import a_moderator
from tests.rig.events import attending, reaches
from tests.rig.processes import impatience
from tests.rig.ratings import RATINGS, age_seeks, players
from tests.rig.wire import PASSWORD, assert_refused, eventually


@pytest.fixture
def site(own_node):
    return own_node().start()


async def rated(wire, site, *accounts, variant="vegas"):
    await site.sql("UPDATE ratings SET mu = 1500")
    return await wire.match(site, accounts, variant, rated=True)


async def test_a_rated_race_has_no_hints_and_moves_the_ratings_once(wire, site):
    ann, ben = await wire.account(site), await wire.account(site)
    race_id, winner, loser = await rated(wire, site, ann, ben)
    assert winner.start["race"].items() >= {"rated": True, "spectate": "sealed", "custom_seed": False}.items()
    await winner.send("hint")
    await winner.until("error", code="no_hints")
    await loser.send("resign")
    seats = {seat["player"]["id"]: seat for seat in (await winner.until("end"))["race"]["seats"]}
    gain = seats[ann["id"]]["rating_change"]
    assert gain == -seats[ben["id"]]["rating_change"] > 0
    await wire.seat(site, race_id, ann)
    ratings = (await wire.get(site, f"/api/players/{ann['id']}"))["ratings"]
    assert ratings == {"vegas": {"rating": 1500 + gain, "races": 1, "provisional": True}}
    assert players((await wire.get(site, "/api/leaderboards/vegas"))["by_rating"]) == [ann["id"], ben["id"]]
    statistics = await wire.get(site, f"/api/players/{ann['id']}/statistics", ben)
    assert statistics["record"] == statistics["head_to_head"] == {"wins": 1, "ties": 0, "losses": 0}
    assert statistics["rating_history"] == {"vegas": [1500 + gain]}
    assert (await wire.post(site, f"/api/races/{race_id}/rematch", ann))["rated"] is False


async def test_no_first_move_aborts_and_repeated_dodging_earns_a_wait(wire, site):
    ann, ben = await wire.account(site), await wire.account(site)
    for _ in range(2):
        race_id, mover, _ = await rated(wire, site, ann, ben)
        await mover.send("move", n=1, m="draw")
        await mover.until("ok")
        await site.pass_time(race_id, 16)
        race = (await mover.until("end"))["race"]
        assert (race["status"], race["absent"]) == ("aborted", [ben["id"]])
    lobby = await wire.socket(site, "/ws/lobby", ben)
    await lobby.send("seek", variant="vegas", rated=True)
    assert 0 < (await lobby.until("error", code="dodged"))["retry_after_s"] <= 30
    assert not await site.sql("SELECT FROM ratings")

    await site.sql("UPDATE dodges SET dodged_at = dodged_at - interval '31 s'")
    race_id, *racers = await rated(wire, site, ann, ben)
    for racer in racers:
        await racer.send("move", n=1, m="draw")
        await racer.until("ok")
    await racers[1].connection.close()
    await site.pass_time(race_id, 900)
    assert [seat["rating"] for seat in (await racers[0].until("end"))["race"]["seats"]] == [1500, 1500]


async def test_a_rated_race_of_freecell_allows_a_minute_to_study_the_deal(wire, site):
    ann, ben = await wire.account(site), await wire.account(site)
    race_id, mover, _ = await rated(wire, site, ann, ben, variant="freecell")
    await site.pass_time(race_id, 30)
    mover = await wire.seat(site, race_id, mover.who)
    assert mover.state["race"]["status"] == "running"
    await site.pass_time(race_id, 31)
    race = (await mover.until("end"))["race"]
    assert (race["status"], len(race["absent"]), race["time_limit_s"]) == ("aborted", 2, 600)


async def test_a_numbered_deal_counts_for_no_rating_or_best_time(wire, node):
    seed, win = next((each["seed"], each["moves"].split()) for each in VECTORS if each["seed"] == "ms:617")
    who = await wire.account(node)

    async def counts(race_id):
        await node.sql("UPDATE races SET countdown_s = 0 WHERE id = $1", race_id)
        racer = await wire.seat(node, race_id, who)
        await racer.send("ready")
        await racer.until("start")
        await racer.send_moves(win)
        assert not (await racer.until("end"))["race"]["rated"]
        statistics = await wire.get(node, f"/api/players/{who['id']}/statistics", who)
        return bool(statistics["best_times"] or statistics["held_times"])

    practice = await wire.room(node, who, variant="freecell", seats=1, seed=seed, rated=True)
    assert not await counts(practice)
    rematch = await wire.post(node, f"/api/races/{practice}/rematch", who)
    assert (await node.sql("SELECT seed FROM races WHERE id = $1", rematch["id"]))[0]["seed"] != seed
    # The same clear does count where the server chose the deal.
    await node.sql("UPDATE races SET seed = $2, wants_deal = false WHERE id = $1", rematch["id"], seed)
    assert await counts(rematch["id"])


async def test_the_queue_keeps_bots_and_the_blocked_apart_and_widens_for_the_rest(wire, site):
    ann, ben, cy = [await wire.account(site) for _ in range(3)]
    bot = await wire.post(site, "/api/me/bots", ann, name="Robot")
    await wire.request(site, "PUT", f"/api/me/blocks/{ben['id']}", ann)
    await wire.request(site, "PUT", f"/api/me/blocks/{ben['id']}", cy)
    await site.sql("INSERT INTO ratings VALUES ($1, 'vegas', 9000, 100, 50, false, true)", cy["id"])
    lobbies = [await wire.socket(site, "/ws/lobby", who) for who in (bot, ben, ann, cy)]
    for lobby in lobbies:
        await lobby.send("seek", variant="vegas", rated=True)
        assert (await lobby.next())["t"] == "seeking"
    await age_seeks(site)
    assert await lobbies[2].until("matched") == await lobbies[3].until("matched")
    assert len(await site.sql("SELECT FROM seeks")) == 2


async def test_ratings_from_a_rated_tournament_across_nodes_equal_a_rebuild(wire, own_node, valkey):
    nodes = [each.wait_until_up() for each in [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]]
    site, entrants = nodes[0], [await wire.account(nodes[0]) for _ in range(6)]
    terms = {"name": "Open", "variant": "vegas", "rated": True, "countdown_s": 0, "seeding": "rating"}

    async def organise(kind):
        path = (
            f"/api/tournaments/{(await wire.post(site, '/api/tournaments', entrants[0], format=kind, **terms))['id']}"
        )
        for entrant in entrants:
            await wire.post(site, f"{path}/entrants", entrant)
        assert_refused(
            await wire.request(site, "POST", f"{path}/entrants", await wire.guest(site)), 403, "needs_account"
        )
        return path, await wire.post(site, f"{path}/start", entrants[0])

    async with attending(wire, nodes, entrants):
        await reaches(wire, site, (await organise("round_robin"))[0])
    before = await site.sql(RATINGS)
    await site.sql("WITH spoilt AS (UPDATE ratings SET mu = 0) UPDATE seats SET rating = 0")
    assert "15 races" in (await asyncio.to_thread(impatience, "rebuild-ratings", DATABASE_URL=site.database_url)).stdout
    assert await site.sql(RATINGS) == before
    seeds = [entrant["player"] for entrant in (await organise("single"))[1]["entrants"]]
    assert seeds == players((await wire.get(site, "/api/leaderboards/vegas"))["by_rating"])
    wrong = terms | {"format": "single", "spectate": "open"}
    assert_refused(await wire.request(site, "POST", "/api/tournaments", entrants[0], json=wrong), 400, "malformed")


async def test_a_scripted_racer_is_flagged_and_then_banned_by_a_moderator(wire, own_node, valkey):
    site, far = [each.wait_until_up() for each in [own_node(REDIS_URL=valkey.url).launch() for _ in range(2)]]
    script, honest, moderator = [await wire.account(site) for _ in range(3)]
    seed, moves = winning_game("vegas")
    await site.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'easy', $1)", seed)
    race_id, racer, _ = await rated(wire, site, script, honest)
    await racer.send_moves(moves)
    await racer.until("end")
    await wire.post(site, "/api/reports", honest, player=script["id"], note="rude\0 name")

    await asyncio.to_thread(impatience, "moderator", moderator["name"], DATABASE_URL=site.database_url)
    flag, report = (await wire.get(site, "/api/moderation", moderator))["cases"]
    assert (flag["kind"], flag["player"]["id"], flag["race"], report["note"]) == (
        "pace",
        script["id"],
        race_id,
        "rude name",
    )
    lobby = await wire.socket(far, "/ws/lobby", script)
    await wire.post(site, f"/api/moderation/cases/{report['id']}", moderator, act="rename", name="Polite")
    assert (await lobby.next())["memo"]["name"] == "Polite"
    await lobby.assert_silent()
    docket = await wire.post(site, f"/api/moderation/cases/{flag['id']}", moderator, act="ban")
    await lobby.assert_closed(4401, "unauthorized")
    assert [entry["act"] for entry in docket["log"]] == ["ban", "rename", "appoint"]
    board = await wire.get(far, "/api/leaderboards/vegas")
    assert (board["by_rating"], board["by_time"]) == ([], [])
    login = {"name": script["name"], "password": PASSWORD}
    assert_refused(await wire.request(far, "POST", "/api/login", json=login), 403, "banned")
    await wire.request(site, "DELETE", f"/api/moderation/bans/{script['id']}", moderator)
    assert (await wire.post(far, "/api/login", **login))["name"] == "Polite"


async def test_traded_wins_are_flagged(wire, site):
    pair = [await wire.account(site) for _ in range(2)]
    for number in range(5):
        assert not await site.sql("SELECT FROM cases")
        _, *racers = await rated(wire, site, *pair)
        await racers[number % 2].send("resign")
        await racers[0].until("end")
    assert [tuple(row) for row in await site.sql("SELECT kind, count(*) FROM cases GROUP BY 1")] == [("trading", 2)]


@asynccontextmanager
async def holding(site, lock):
    connection = await asyncpg.connect(site.database_url)
    try:
        await connection.execute(f"BEGIN; {lock}")
        yield
    finally:
        await connection.close()


async def until_waiting(site, count, unless="false"):
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
    await eventually(lambda: site.sql(f"SELECT WHERE ({waiting}) >= $1 OR {unless}", count))


async def test_a_ban_as_a_first_rated_race_ends_keeps_the_player_off_the_board(wire, site):
    ann, ben, moderator = await wire.account(site), await wire.account(site), await a_moderator(wire, site)
    await wire.post(site, "/api/reports", ben, player=ann["id"])
    _, _, loser = await rated(wire, site, ann, ben)
    async with holding(site, "LOCK moderation_log"):
        ban = asyncio.create_task(wire.post(site, "/api/moderation/cases/1", moderator, act="ban"))
        await until_waiting(site, 1)
        await loser.send("resign")
        await until_waiting(site, 2, unless="EXISTS (SELECT FROM ratings)")
    await ban
    await loser.until("end")
    assert players((await wire.get(site, "/api/leaderboards/vegas"))["by_rating"]) == [ben["id"]]


async def test_two_bans_of_one_player_at_once_do_not_deadlock(wire, site):
    guest, moderator = await wire.guest(site), await a_moderator(wire, site)
    for reporter in (moderator, await wire.guest(site)):
        await wire.post(site, "/api/reports", reporter, player=guest["id"])
    async with holding(site, "SELECT FROM players FOR SHARE"):
        bans = asyncio.gather(
            *[wire.request(site, "POST", f"/api/moderation/cases/{n}", moderator, json={"act": "ban"}) for n in (1, 2)]
        )
        await until_waiting(site, 2)
    assert sorted(response.status_code for response in await bans) == [200, 404]


@pytest.mark.parametrize("act", ["withdraw", "cancel"])
async def test_a_rated_loss_in_a_tournament_cannot_be_dodged(wire, site, act):
    loser, winner = await wire.account(site), await wire.account(site)
    terms = {"name": "Open", "format": "single", "variant": "vegas", "rated": True, "countdown_s": 0}
    path = f"/api/tournaments/{(await wire.post(site, '/api/tournaments', loser, **terms))['id']}"
    for who in (loser, winner):
        await wire.post(site, f"{path}/entrants", who)
    [match] = (await wire.post(site, f"{path}/start", loser))["matches"]
    racers = [await wire.seat(site, match["live_race"], who) for who in (loser, winner)]
    for racer in racers:
        await racer.send("ready")
    await racers[0].until("start")
    await wire.post(site, f"{path}/{act}", loser)
    if act == "cancel":
        await racers[0].send("resign")
    assert (await racers[1].until("end"))["race"]["status"] == "over"
    assert (await wire.get(site, f"/api/players/{loser['id']}"))["ratings"]["vegas"]["rating"] < 1500
