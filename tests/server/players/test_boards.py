"""What counts for a board or a rating, the average of five, and the reader's own place."""

import asyncio
import itertools
import subprocess
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import asyncpg
import pytest

from impatience_server.base.bundle import bundled
from impatience_server.daily.addresses import forget_addresses
from impatience_server.ratings.averages import average_of
from impatience_server.run.embedded.programs import find_postgres_clients
from tests.rig import duels
from tests.rig.accounts import a_moderator
from tests.rig.boards import SEED, WIN, age_accounts, clear, deal, dismiss_all, fill_boards, stop
from tests.rig.processes import impatience
from tests.rig.ratings import RATINGS, match_at_any_ratings, players
from tests.rig.solo import play_alone
from tests.rig.wire import PASSWORD, assert_refused

BOARD, DAILY = "/api/leaderboards/vegas", "/api/daily/vegas"


@pytest.fixture
async def site(own_node, wire):
    site = own_node(IMPATIENCE_TRUSTED_PROXIES="127.0.0.1").start()
    site.moderator = await a_moderator(wire, site)
    return site


async def statistics(wire, site, who):
    return await wire.get(site, f"/api/players/{who['id']}/statistics", who)


def test_an_average_is_the_mean_of_the_middle_three_in_any_order():
    for times, average in (
        ([10, 20, 30, 70, 900], 40),
        ([10, 20, 30, 70, None], 40),
        ([10, 20, 30, None, None], None),
        ([10, 20, 30, 70], None),
        ([5, 5, 5, 7, 7], 6),
    ):
        assert {average_of(each) for each in itertools.permutations(times)} == {average}


async def test_an_average_is_of_five_in_a_row_as_they_were_dealt(wire, site):
    ann = await wire.account(site)

    async def race(seconds, hint=False, **terms):
        return await clear(wire, site, await deal(wire, site, ann, **terms), seconds, hint)

    async def seen():
        await dismiss_all(wire, site, site.moderator)
        board = [(entry["player"]["id"], entry["time_ms"]) for entry in (await wire.get(site, BOARD))["by_average"]]
        latest = (await statistics(wire, site, ann))["latest_times"]["vegas"]
        return latest["times_ms"], latest["average_ms"], board

    # Neither a chosen deal nor our own fault breaks the row.
    first = await race(10)
    for terms in ({"deal": "any"}, {"seed": SEED}, {"spectate": "open"}):
        racer = await deal(wire, site, ann, **terms)
        assert not racer.state["race"]["counts_for_average"]
        await stop(racer)
    spoilt = await deal(wire, site, ann)
    await site.sql("UPDATE races SET is_void = true WHERE id = $1", spoilt.race_id)
    assert (await wire.seat(site, spoilt.race_id, ann)).state["race"]["status"] == "aborted"
    second = await race(20)
    assert await seen() == ([first, second], None, [])

    left_open = await deal(wire, site, ann)
    third, fourth, fifth = await race(30), await race(70), await race(5)
    assert (await seen())[2] == []
    await stop(left_open)
    best = average_of([first, second, None, third, fourth])
    assert best == round((second + third + fourth) / 3)
    assert await seen() == ([second, None, third, fourth, fifth], best, [(ann["id"], best)])
    await race(1, hint=True)
    assert await seen() == ([None, third, fourth, fifth, None], None, [(ann["id"], best)])
    assert (await statistics(wire, site, ann))["best_times"]["vegas"]["time_ms"] == fifth

    sixth = await race(12)
    assert (await wire.get(site, BOARD))["by_average"][0]["time_ms"] == best
    better = round((third + fourth + sixth) / 3)
    assert await seen() == ([third, fourth, fifth, None, sixth], better, [(ann["id"], better)])
    assert (await wire.get(site, f"/api/players/{ann['id']}/statistics"))["latest_times"] == {}
    await wire.post(site, "/api/me/delete", ann, password=PASSWORD)
    assert (await wire.get(site, BOARD))["by_average"] == []


async def test_a_guests_average_joins_an_account_but_several_guests_races_make_none(wire, site):
    ann = await wire.account(site)
    for count, expected in ((3, []), (2, []), (5, [ann["id"]])):
        guest = await wire.guest(site)
        for _ in range(count):
            await clear(wire, site, await deal(wire, site, guest), 1)
        if count == 5:
            await dismiss_all(wire, site, site.moderator)
        await wire.post(site, "/api/login", guest, name=ann["name"], password=PASSWORD)
        await dismiss_all(wire, site, site.moderator)
        assert players((await wire.get(site, BOARD))["by_average"]) == expected


async def test_every_board_gives_the_readers_place_and_can_be_narrowed(wire, site, not_near_midnight):
    ann, guest = await wire.account(site), await wire.guest(site)
    race_id = await play_alone(wire, site, ann)
    await fill_boards(site, 200)
    await site.sql(
        """WITH rated AS (INSERT INTO ratings VALUES ($1, 'vegas', 9000, 300, 1, true, true)),
                timed AS (INSERT INTO best_times VALUES ($1, 'vegas', 45000, $2, true)),
                means AS (INSERT INTO best_averages VALUES ($1, 'vegas', 40250, '{}', true))
           UPDATE daily_entries SET peak = 22, time_ms = 75250 WHERE player_id = $1""",
        ann["id"],
        race_id,
    )
    board = await wire.get(site, BOARD, ann)
    assert board["me"] == {"by_rating": 201, "by_time": 150, "by_average": 3}
    assert [len(board[kind]) for kind in board["me"]] == [100] * 3
    assert (board["mine"]["by_average"], board["mine"]["by_time"]["time_ms"]) == (board["by_average"][2], 45000)
    assert (await wire.get(site, BOARD))["me"] is None
    assert (await wire.get(site, BOARD, guest))["me"] == dict.fromkeys(board["me"])
    daily = await wire.get(site, DAILY, ann)
    assert (daily["place"], daily["ranked"], daily["beat_percent"]) == (153, 201, 24)
    assert [entry["place"] for entry in daily["board"]] == [*range(1, 101), 153]

    followed = "INSERT INTO follows SELECT $1, unnest(ARRAY['p1', 'p150', 'p199', $2]), now()"
    await site.sql(followed, ann["id"], guest["id"])
    board = await wire.get(site, f"{BOARD}?following=true", ann)
    assert board["me"] == {"by_rating": 4, "by_time": 2, "by_average": 2}
    assert [entry["place"] for entry in board["by_time"]] == [1, 2, 2, 4]
    daily = await wire.get(site, f"{DAILY}?following=true", ann)
    assert players(daily["board"]) == ["p1", "p150", ann["id"], "p199"]
    assert (daily["place"], daily["ranked"], daily["beat_percent"]) == (3, 4, 24)
    for path in (BOARD, DAILY):
        assert_refused(await wire.request(site, "GET", f"{path}?following=true"), 401, "unauthorized")
        assert_refused(await wire.request(site, "GET", f"{path}?following=ann", ann), 400, "malformed")
    shared = await wire.request(site, "GET", f"/daily/vegas?day={daily['day']}&following=true")
    assert shared.headers["location"] == f"/daily/vegas?day={daily['day']}"

    for act, listed in (("ban", 200), ("unban", 201)):
        await wire.post(site, f"/api/moderation/players/{ann['id']}", site.moderator, act=act)
        assert (await wire.get(site, DAILY))["ranked"] == listed
        assert (ann["id"] in players((await wire.get(site, BOARD))["by_average"])) == (act == "unban")


async def test_a_daily_result_is_unranked_after_a_hint_or_a_look_from_its_address(
    wire, site, not_near_midnight, tmp_path
):
    first, hinted, peeker, early, neighbour, joined = [await wire.account(site) for _ in range(6)]
    await age_accounts(site)

    async def ask(method, who, home):
        return (await wire.request(site, method, DAILY, who, {"x-forwarded-for": f"192.0.2.{home}"})).json()

    async def play(who, home, hint=False):
        race_id = (await ask("POST", who, home))["id"]
        await site.sql("UPDATE races SET countdown_s = 0 WHERE id = $1", race_id)
        racer = await wire.seat(site, race_id, who)
        await racer.send("ready")
        await racer.until("start")
        if hint:
            await racer.send("hint")
            await racer.until("hint")
        await stop(racer)
        daily = await ask("GET", who, home)
        return daily["unranked"], daily["place"], daily["streak"]

    assert await play(first, 1) == await play(neighbour, 1) == await play(await wire.guest(site), 1) == (None, 1, 1)
    assert await play(hinted, 2, hint=True) == ("hinted", None, 1)
    assert [(await ask("GET", peeker, home))["unranked"] for home in (1, 2)] == ["seen", None]
    assert [(await ask("POST", who, 1))["unranked"] for who in (peeker, first, hinted)] == ["seen", None, "hinted"]
    assert await play(peeker, 1) == ("seen", None, 1)

    # Asking first and looking afterwards is no way round, and nor is a second guest that then logs in.
    await ask("POST", early, 3)
    newcomer = await wire.account(site)
    assert await play(newcomer, 3) == (None, 1, 1)
    guest = await wire.guest(site)
    assert await play(early, 4) == await play(guest, 3) == ("seen", None, 1)
    await wire.post(site, "/api/login", guest, name=joined["name"], password=PASSWORD)
    assert (await ask("GET", joined, 5))["unranked"] == "seen"
    ranked = {who["id"] for who in (first, neighbour, newcomer)}
    assert set(players((await wire.get(site, DAILY))["board"])) == ranked

    assert (await wire.get(site, "/api/me/export", first))["daily_attempts"][0]["addresses"] == ["192.0.2.1"]
    await asyncio.to_thread(impatience, "backup", tmp_path / "backup", DATABASE_URL=site.database_url)
    command = [find_postgres_clients(0) / "pg_restore", "--file=-", tmp_path / "backup"]
    dump = (await asyncio.to_thread(subprocess.run, command, capture_output=True, text=True, check=True)).stdout
    assert first["id"] in dump
    assert "192.0.2.4" not in dump
    async with asyncpg.create_pool(site.database_url, min_size=1) as pool:
        for days, kept in ((0, 9), (1, 0)):
            await forget_addresses(pool, SimpleNamespace(now=lambda days=days: datetime.now(UTC) + timedelta(days)))
            assert len(await site.sql("SELECT FROM daily_addresses")) == kept
    assert set(players((await wire.get(site, DAILY))["board"])) == ranked


async def test_a_flagged_win_is_rated_only_once_dismissed_and_a_flagged_loser_loses(wire, site):
    script, ann = await wire.account(site), await wire.account(site)

    async def race(moves, loser):
        await site.sql("INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'easy', $1)", SEED)
        race_id, *racers = await match_at_any_ratings(wire, site, [script, ann])
        await racers[0].send_moves(moves)
        await racers[0].until("ok", n=len(moves))
        await racers[loser].send("resign")
        await racers[0].until("end")
        return race_id

    async def history(who):
        return (await statistics(wire, site, who))["rating_history"].get("vegas", [])

    async def assert_equal_to_a_rebuild():
        before = await site.sql(RATINGS)
        await asyncio.to_thread(impatience, "rebuild-ratings", DATABASE_URL=site.database_url)
        assert await site.sql(RATINGS) == before

    held_id = await race(WIN[:60], loser=1)
    assert await history(ann) == await history(script) == (await wire.get(site, BOARD))["by_rating"] == []
    await race(WIN[:60], loser=0)
    assert [tuple(row) for row in await site.sql("SELECT holds_result FROM cases ORDER BY id")] == [(True,), (False,)]
    [won] = await history(ann)
    assert won > 1500
    await assert_equal_to_a_rebuild()

    await dismiss_all(wire, site, site.moderator)
    [_, lost] = await history(ann)
    changes = [seat["rating_change"] for seat in (await wire.get(site, f"/api/races/{held_id}"))["seats"]]
    assert min(changes) == lost - won < 0
    await race(WIN[:60], loser=1)
    for act in ("ban", "refund"):
        await wire.post(site, f"/api/moderation/players/{script['id']}", site.moderator, act=act)
    assert await history(ann) == [won, lost, won]
    assert (await wire.get(site, f"/api/players/{ann['id']}"))["ratings"]["vegas"]["rating"] == won
    await assert_equal_to_a_rebuild()


async def test_a_flagged_run_that_wins_its_duel_is_rated_only_once_dismissed(wire, site):
    script, ann = await wire.account(site), await wire.account(site)
    await duels.play(wire, site, script, duels.WIN[:60], rated=True)
    answer = await duels.play(wire, site, ann, last_word="resign", rated=True)
    assert [(seat["place"], seat["rating"]) for seat in answer["seats"]] == [(2, None), (1, None)]
    await dismiss_all(wire, site, site.moderator)
    [duel] = (await wire.get(site, "/api/duels", ann))["duels"]
    assert duel["rating_change"] < 0


async def test_a_win_that_an_older_node_let_through_unrated_is_put_to_the_moderators_again(wire, site):
    script, ann = await wire.account(site), await wire.account(site)
    await duels.play(wire, site, script, duels.WIN[:60], rated=True)
    await duels.play(wire, site, ann, last_word="resign", rated=True)
    await site.sql("UPDATE cases SET is_open = false, holds_result = false")
    for expected in ([(True, True)], [(False, False)]):
        await site.sql((bundled("sql") / "0151_unrated_wins.sql").read_text("utf-8"))
        assert await site.sql("SELECT is_open, holds_result FROM cases") == expected
        await dismiss_all(wire, site, site.moderator)
    [duel] = (await wire.get(site, "/api/duels", ann))["duels"]
    assert duel["rating_change"] < 0


async def test_a_renamed_player_is_found_once(wire, node):
    who, moderator = await wire.account(node), await a_moderator(wire, node)
    await wire.post(node, f"/api/moderation/players/{who['id']}", moderator, act="rename", name=f"{who['name']} 2")
    found = await wire.get(node, f"/api/players?name={who['name']}")
    assert [player["name"] for player in found["players"]] == [f"{who['name']} 2"]
