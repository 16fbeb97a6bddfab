"""The solo game's statistics, hints and coach."""

import asyncio

from impatience_engine import Game
from impatience_engine.bots import grade, is_fair
from impatience_engine.variants import VARIANTS
from impatience_server.base.limits import MAX_POSITION_MOVES, MAX_SOLO_GAMES_KEPT, MAX_SOLO_GAMES_SENT
from tests.engine.tables import winning_game
from tests.rig.accounts import log_in
from tests.rig.solo_seeds import SEEDS
from tests.rig.wire import PASSWORD, assert_refused


def result(name, won=True, **figures):
    usual = {"variant": "vegas", "time_ms": 60_000, "moves": 90, "score": 100, "hints": 1, "undos": 2}
    return {"id": str(name), "won": won} | usual | figures


async def send(wire, node, who, *games):
    return (await wire.post(node, "/api/me/solo", who, games=games))["variants"]


async def test_games_are_added_up_by_variant_and_count_once_however_they_are_sent(wire, node, other_node):
    who = await wire.account(node)
    games = [result(n, won == "w", time_ms=9000 - n, score=n - 52) for n, won in enumerate("wlwwwlwl")]
    await send(wire, node, who, *games[:3], games[0])
    await asyncio.gather(send(wire, node, who, *games), send(wire, other_node, who, *games))
    tallies = await send(wire, node, who, result("a", variant=" FreeCell "), result("b", False, variant="backbone"))
    assert tallies == {
        "vegas": {"played": 8, "won": 5, "streak": 0, "best_streak": 3, "best_time_ms": 8994, "best_score": -45},
        "freecell": {"played": 1, "won": 1, "streak": 1, "best_streak": 1, "best_time_ms": 60_000, "best_score": 100},
        "backbone": {"played": 1, "won": 0, "streak": 0, "best_streak": 0, "best_time_ms": None, "best_score": 100},
    }
    assert (await wire.get(other_node, "/api/me/solo", who))["variants"] == tallies
    assert await send(wire, node, await wire.guest(node)) == {}


async def test_a_guests_games_join_the_account_and_are_exported_and_erased_with_it(wire, node):
    account, guest = await wire.account(node), await wire.guest(node)
    await send(wire, node, account, result("own"), result("both"))
    await send(wire, node, guest, result("both"), result("guests"))
    assert (await log_in(wire, node, account["name"], who=guest)).status_code == 200
    # The guest's device never heard the answer, and sends its game again as the account.
    assert (await send(wire, node, account, result("guests")))["vegas"]["streak"] == 3
    exported = (await wire.get(node, "/api/me/export", account))["solo_games"]
    assert exported == [result("own"), result("both"), result("guests")]
    await wire.post(node, "/api/me/delete", account, password=PASSWORD)
    assert not await node.sql("SELECT FROM solo_games WHERE player_id = ANY($1)", [account["id"], guest["id"]])


async def test_only_the_latest_games_are_kept(wire, node):
    who = await wire.guest(node)
    await node.sql(
        "INSERT INTO solo_games SELECT $1, n::text, -n, 'vegas', false, 1, 1, 1, 0, 0 FROM generate_series(1, $2) n",
        who["id"],
        MAX_SOLO_GAMES_KEPT,
    )
    tally = (await send(wire, node, who, result("new")))["vegas"]
    assert (tally["played"], tally["streak"]) == (MAX_SOLO_GAMES_KEPT, 1)
    await wire.post(node, "/api/me/delete", who)


async def test_what_is_wrong_with_a_result_or_a_position_is_named(wire, node):
    who = await wire.guest(node)
    position = {"variant": "vegas", "seed": "x", "moves": []}
    for path, body, code, cause in [
        ("me/solo", {"games": [result(n) for n in range(MAX_SOLO_GAMES_SENT + 1)]}, "malformed", "at most 50 games"),
        ("me/solo", {"games": [result(1), result(2, variant="spider")]}, "unknown_variant", "spider"),
        ("me/solo", {"games": [result(1, time_ms=2**31)]}, "malformed", "time_ms"),
        ("me/solo", {"games": [result("\0")]}, "malformed", "id"),
        ("solo/hint", position | {"moves": ["draw", "undo"]}, "malformed", "move 2"),
        ("solo/hint", position | {"seed": " "}, "bad_seed", "1 to 64"),
        ("solo/outlook", position | {"moves": ["up"]}, "malformed", "move 1"),
        ("solo/outlook", position | {"moves": ["draw"] * (MAX_POSITION_MOVES + 1)}, "malformed", "5000 moves"),
    ]:
        response = await wire.request(node, "POST", f"/api/{path}", who, json=body)
        assert_refused(response, 400, code)
        assert cause in response.json()["message"]
    assert await send(wire, node, who) == {}


async def test_a_hint_is_the_engines_and_a_position_is_queued_once(wire, node):
    who, (seed, moves) = await wire.guest(node), winning_game("backbone")
    game = Game("backbone", seed)
    for move in moves[:30]:
        game.play(move)
    position = {"variant": "backbone", "seed": f" {seed.upper()}", "moves": moves[:30]}
    assert await wire.post(node, "/api/solo/hint", who, **position) == {"move": game.hint()}
    first = await wire.post(node, "/api/solo/outlook", who, **position)
    assert first["verdict"] == "off"
    assert await wire.post(node, "/api/solo/outlook", who, **position | {"seed": seed}) == first


def test_the_games_own_deals_are_what_the_list_says():
    """If this fails after a change to the bots, run `scripts/solo-seeds`."""
    assert SEEDS.keys() == {name for name, variant in VARIANTS.items() if not variant.why_unsolvable}
    for variant, kinds in SEEDS.items():
        assert min(map(len, kinds.values())) >= 30
        assert all(is_fair(variant, f"solo-{number}") for number in kinds["fair"][-2:])
        assert all(grade(variant, f"solo-{kinds[kind][-1]}") == kind for kind in ("easy", "medium", "hard"))
