import pytest

from tests.rig.wire import assert_refused


def ids(races):
    return [race["id"] for race in races]


async def test_matched_races_are_listed_and_rooms_only_in_their_players_own_history(wire, own_node):
    node = own_node().start()
    room_id, ann, ben = await wire.race(node, node)
    played = [room_id]
    await ann.send("resign")
    await ann.until("end")
    for _ in range(3):
        race_id, racer, _ = await wire.match(node, [ann.who, ben.who])
        lists = await wire.get(node, "/api/races")
        assert (ids(lists["live"]), ids(lists["recent"])) == ([race_id], played[:-1])
        await racer.send("resign")
        await racer.until("end")
        played.insert(0, race_id)

    path = f"/api/players/{ann.who['id']}/races"
    first = await wire.get(node, f"{path}?limit=2", ann.who)
    second = await wire.get(node, f"{path}?limit=2&before={first['next']}", ann.who)
    assert (ids(first["races"] + second["races"]), second["next"]) == (played, None)
    for stranger in (None, ben.who):
        assert ids((await wire.get(node, path, stranger))["races"]) == played[:-1]


@pytest.mark.parametrize("query", ["limit=0", "limit=101", "before=x", "before=-1", "before=" + "9" * 5000, "limit=²"])
async def test_a_bad_page_is_refused(wire, node, query):
    path = f"/api/players/{(await wire.guest(node))['id']}/races?{query}"
    assert_refused(await wire.request(node, "GET", path), 400, "malformed")


async def test_a_finished_race_takes_at_most_4_bytes_a_move(wire, node):
    race_id, racer = await wire.race(node)
    await racer.send_moves(["draw"] * 100)
    await racer.until("ok", n=100)
    await node.pass_time(race_id, 800)
    racer = await wire.seat(node, race_id, racer.who)
    await racer.send("move", n=101, m="draw")
    await racer.send("stop")
    await racer.until("end")
    [(size,)] = await node.sql("SELECT length(moves) FROM seats WHERE race_id = $1", race_id)
    assert size == 3 * 100 + 4
