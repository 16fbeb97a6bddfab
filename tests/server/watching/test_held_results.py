"""No list or count gives away a result that delayed spectators have yet to see, or shows a deserted race."""

from tests.rig.events import deal, organise, reaches
from tests.rig.wire import eventually


def ids(races):
    return [race["id"] for race in races]


async def test_a_delayed_final_is_on_no_record_podium_or_season_until_it_has_been_seen(wire, node):
    path, organiser, entrants = await organise(wire, node, 2, spectate="open", delay_s=600)
    series = (await wire.post(node, f"{path}/copy", organiser))["series"]
    [match] = (await wire.post(node, f"{path}/start", organiser))["matches"]
    race_id, (_, loser) = match["live_race"], await deal(wire, node, match, entrants)
    await loser.send("resign")
    await reaches(wire, node, path)

    async def given_away(reader):
        winner = f"/api/players/{match['players'][0]}"
        return [
            (await wire.get(node, f"{winner}/statistics", reader))["record"]["wins"],
            len((await wire.get(node, f"{winner}/podiums", reader))["podiums"]),
            len((await wire.get(node, f"/api/series/{series}", reader))["table"]) // 2,
        ]

    assert await given_away(None) == await given_away(await wire.guest(node)) == [0, 0, 0]
    assert await given_away(loser.who) == [1, 1, 1]
    home, tv = await wire.get(node, "/api/races"), await wire.get(node, "/api/tv")
    assert race_id in set(ids(home["live"])) & set(ids(tv["live"])) & set(home["held"]) - set(ids(home["recent"]))

    await node.pass_time(race_id, 601)
    assert await given_away(None) == [1, 1, 1]
    assert race_id in ids((await wire.get(node, "/api/races"))["recent"])


async def test_a_race_whose_racers_have_all_left_is_not_listed_as_live(wire, own_node):
    node = own_node().start()
    race_id, *racers = await wire.match(node, [await wire.guest(node) for _ in range(2)])

    async def live():
        return [ids((await wire.get(node, path))["live"]) for path in ("/api/races", "/api/tv")]

    for racer in racers:
        await racer.connection.close()
    await eventually(lambda: node.sql("SELECT WHERE NOT EXISTS (SELECT FROM seats WHERE node_id IS NOT NULL)"))
    await node.sql("UPDATE seats SET former_nodes = jsonb_build_object('gone', now() - interval '6 s')")
    assert await live() == [[], []]
    await wire.seat(node, race_id, racers[0].who)
    assert await live() == [[race_id], [race_id]]
