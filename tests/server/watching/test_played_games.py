"""A player's latest and fastest games, which the review and the profile read."""

from tests.engine.tables import winning_game
from tests.rig.wire import assert_refused

SEED, WIN = winning_game("vegas")


async def play(wire, node, who, moves, late_s=0, is_seed_chosen=False):
    race_id = await wire.room(node, who, variant="vegas", seats=1, seed=SEED)
    await node.sql("UPDATE races SET custom_seed = $2 WHERE id = $1", race_id, is_seed_chosen)
    socket = await wire.seat(node, race_id, who)
    await socket.send("ready")
    await socket.until("start")
    await node.pass_time(race_id, late_s)
    socket = await wire.seat(node, race_id, who)
    await socket.send_moves(moves)
    if moves != WIN:
        await socket.send("stop")
    await socket.until("end")
    return race_id


async def races_of(wire, node, player, reader, query=""):
    return [
        game["race"] for game in (await wire.get(node, f"/api/players/{player['id']}/games?{query}", reader))["games"]
    ]


async def test_games_come_newest_or_fastest_first_with_their_moves(wire, node, other_node):
    who = await wire.guest(node)
    slow, quick = await play(wire, node, who, WIN, 200), await play(wire, node, who, WIN, 100)
    known, stuck = await play(wire, node, who, WIN, is_seed_chosen=True), await play(wire, node, who, WIN[:5])
    await play(wire, node, who, [])
    assert await races_of(wire, other_node, who, who) == [stuck, known, quick, slow]
    assert await races_of(wire, other_node, who, who, "order= Fastest&variant=VEGAS") == [quick, slow]
    assert await races_of(wire, other_node, who, who, "variant=backbone") == []
    [game] = (await wire.get(node, f"/api/players/{who['id']}/games?limit=1", who))["games"]
    replay = await wire.get(node, f"/api/races/{stuck}/replay")
    assert game == {key: replay[key] for key in ("race", "started_at", "variant", "seed")} | {
        "seat": replay["seats"][0]
    }
    for query in ("limit=31", "order=best"):
        assert_refused(await wire.request(node, "GET", f"/api/players/{who['id']}/games?{query}"), 400, "malformed")


async def test_nothing_sealed_or_unlisted_is_given_away(wire, node, other_node):
    who, rival = await wire.guest(node), await wire.guest(node)
    unlisted = await play(wire, node, who, WIN)
    listed, own, other = await wire.match(node, [who, rival])
    await own.send_moves(["draw"])
    await own.until("ok")
    assert await races_of(wire, other_node, who, who) == [unlisted]
    await other.send("resign")
    await own.until("end")
    sealed = await play(wire, node, who, WIN)
    await node.sql("UPDATE races SET listed = true, seal = 'day', sealed_until = now() + '1 day' WHERE id = $1", sealed)
    assert await races_of(wire, other_node, who, who) == [listed, unlisted]
    assert await races_of(wire, other_node, who, who, "limit=1") == [listed]
    assert await races_of(wire, other_node, who, who, "order=fastest") == [unlisted]
    assert await races_of(wire, other_node, who, rival) == await races_of(wire, other_node, who, None) == [listed]
    await node.sql("UPDATE races SET listed = false WHERE id = $1", sealed)
