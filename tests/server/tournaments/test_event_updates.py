"""What an event's pages are sent."""

import json
import random

import msgspec
import pytest

from impatience_server.messaging.updates import difference, pieces_of
from tests.rig.events import Page, attending, organise, reaches, updated
from tests.rig.wire import eventually


class Row(msgspec.Struct, frozen=True):
    player: str
    place: int
    points: int


class Document(msgspec.Struct):
    version: int
    names: dict[str, str]
    rows: list[Row]
    tags: list[str]


def ranked(points):
    order = sorted(points, key=points.get, reverse=True)
    places = {score: place for place, score in reversed(list(enumerate(map(points.get, order), 1)))}
    rows = [Row(player, places[points[player]], points[player]) for player in order]
    return Document(sum(points.values()), {player: str(points[player] // 9) for player in points}, rows, order[:2])


def sent(thing):
    return json.loads(msgspec.json.encode(thing))


@pytest.mark.parametrize("size", [0, 1, 7, 512, 1100])
def test_updates_rebuild_each_document_exactly(size):
    chance, points = random.Random(size), {f"p{number}": 0 for number in range(size)}
    document, held = ranked(points), {"left": "over"}
    pieces = [sent(piece) for piece in pieces_of(document)]
    assert [piece.get("more", False) for piece in pieces] == [True] * (len(pieces) - 1) + [False]
    for piece in pieces:
        held = updated(held, piece)
    for _ in range(40):
        assert held == sent(document)
        for _ in range(chance.randrange(4)):
            player = f"p{chance.randrange(size + 2)}"
            points[player] = points.get(player, 0) + chance.randrange(5)
            if chance.random() < 0.3:
                del points[player]
        before, document = document, ranked(points)
        held = updated(held, sent(difference(before, document)))


def test_a_win_that_moves_a_thousand_players_down_takes_one_row():
    points = {f"p{number}": 0 for number in range(1024)}
    update = difference(ranked(points), ranked(points | {"p700": 2}))
    assert sent(update.spliced) == {"rows": [{"player": "p700", "place": 1, "points": 2}, [0, 700, 1], [701, 323, 1]]}


@pytest.mark.parametrize("format_", ["double", "swiss"])
async def test_a_page_on_another_node_ends_with_the_whole_document(wire, node, other_node, format_):
    path, organiser, entrants = await organise(wire, node, 5, format=format_)
    page = await Page.open(wire, other_node, path)
    async with attending(wire, [node, other_node], entrants):
        await wire.post(node, f"{path}/start", organiser)
        event = await reaches(wire, node, path)
    assert await page.until_version(event["version"]) | {"version": event["version"]} == event
    assert [update.get("anew", False) for update in page.socket.heard].count(True) == 1


async def test_a_long_document_comes_in_pieces_and_a_page_follows_a_version_that_goes_back(wire, node):
    path, organiser, _ = await organise(wire, node, 0, format="double")
    await node.sql(
        """WITH crowd AS (INSERT INTO players (id, name, bot)
                          SELECT $1::text || n, 'Guest', false FROM generate_series(1000, 1299) n RETURNING id)
           INSERT INTO entrants (tournament_id, player_id) SELECT $1, id FROM crowd""",
        path.rpartition("/")[2],
    )
    event = await wire.post(node, f"{path}/start", organiser)
    event = await wire.post(node, f"{path}/cancel", organiser)
    page = await Page.open(wire, node, path)
    assert len((await page.until(bool))["matches"]) > 512
    assert page.socket.heard[0]["more"]

    # A slow cancel leaves races to abort by themselves, and each then gives the event a new version.
    is_settled = """SELECT WHERE NOT EXISTS (SELECT FROM tournament_deadlines WHERE tournament_id = $1)
                    AND NOT EXISTS (SELECT FROM races WHERE tournament_id = $1 AND ended_at IS NULL)"""
    await eventually(lambda: node.sql(is_settled, event["id"]))
    await node.sql("UPDATE tournaments SET version = 1, cancelled = false WHERE id = $1", event["id"])
    assert await page.until(lambda held: held["version"] == 1) == await wire.get(node, path)
    assert not page.event["cancelled"]


async def test_a_deadline_that_both_nodes_see_is_dealt_with_once(wire, node, other_node):
    path, _, _ = await organise(wire, node, 0)
    event_id = path.rpartition("/")[2]
    waiting = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"

    async def are_waiting(count):
        return (await node.sql(waiting))[0]["count"] == count

    async with node.transaction() as holder:
        version = await holder.fetchval("SELECT version FROM tournaments WHERE id = $1 FOR NO KEY UPDATE", event_id)
        await node.sql("INSERT INTO tournament_deadlines VALUES ($1, '-infinity')", event_id)
        await eventually(lambda: are_waiting(2))
    await eventually(lambda: are_waiting(0))
    await node.sql("SELECT lock_event($1)", event_id)
    assert (await wire.get(node, path))["version"] == version + 1
