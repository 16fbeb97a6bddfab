"""What a release stored opens whole in every later one. The files beside this are added to, and never changed."""

import json
from pathlib import Path

import asyncpg
import pytest

from impatience_engine import read_replay, verify_replay
from impatience_engine.packing import unpack_moves
from tests.rig.events import attending, organise, reaches
from tests.rig.processes import create_database, impatience
from tests.rig.stored import holds
from tests.rig.wire import PASSWORD

V1 = Path(__file__).parent / "v1"


@pytest.mark.parametrize("variant", ["klondike-1", "klondike-3", "vegas", "backbone"])
def test_a_replay_file_verifies_and_its_stored_values_give_its_moves(variant):
    replay = read_replay((V1 / f"{variant}.json").read_bytes())
    verify_replay(replay)
    stored = json.loads((V1 / "moves.json").read_text())[variant]
    assert [list(unpack_moves(bytes.fromhex(packed))) for packed in stored] == [seat.moves for seat in replay.seats]
    assert [seat.status for seat in replay.seats] == ["cleared", "stopped"]


@pytest.mark.parametrize("is_restored", [False, True], ids=["in place", "from a backup"])
async def test_a_database_gives_the_answers_that_it_gave(
    wire, own_node, database_url, postgres_url, tmp_path, is_restored
):
    database = await asyncpg.connect(database_url)
    await database.execute((V1 / "database.sql").read_text("utf-8"))
    await database.close()
    if is_restored:
        assert impatience("backup", tmp_path / "backup", DATABASE_URL=database_url).returncode == 0
        database_url = await create_database(postgres_url)
        assert impatience("restore", tmp_path / "backup", DATABASE_URL=database_url).returncode == 0
    node = own_node(DATABASE_URL=database_url).start()
    for path, stored in map(json.loads, (V1 / "database-answers.jsonl").read_text("utf-8").splitlines()):
        assert holds(await wire.get(node, path), stored), path
    await wire.post(node, "/api/login", name="заяц", password=PASSWORD)


@pytest.mark.parametrize("format_", ["single", "double", "round_robin", "swiss", "arena"])
async def test_an_event_that_was_running_keeps_its_standings_and_finishes(wire, node, other_node, format_):
    stored = json.loads((V1 / "running-events.json").read_text())[format_]
    path, organiser, entrants = await organise(wire, node, 6, format=format_, duration_s=600)
    ids = {f"player-number{number}": entrant["id"] for number, entrant in enumerate(entrants)}
    packed = bytes.fromhex(stored["event"])
    for stand_in, player_id in ids.items():
        packed = packed.replace(stand_in.encode(), player_id.encode())
    event_id = path.rpartition("/")[2]
    await node.sql(
        """UPDATE tournaments SET packed_event = $2, status = 'running', paused = true, started_at = service_now(),
                                  version = version + 1 WHERE id = $1""",
        event_id,
        packed,
    )
    before = await wire.get(node, path)
    assert [(row["player"], row["place"], row["points"]) for row in before["standings"]] == [
        (ids[player], place, points) for player, place, points in stored["standings"]
    ]
    converted = await wire.post(other_node, f"{path}/pause", organiser, paused=True)
    assert (converted["standings"], converted["matches"]) == (before["standings"], before["matches"])
    assert await node.sql("SELECT FROM tournaments WHERE id = $1 AND packed_event IS NULL", event_id)
    async with attending(wire, [node, other_node], entrants):
        await wire.post(node, f"{path}/pause", organiser, paused=False)
        if format_ == "arena":
            await node.sql("UPDATE tournaments SET started_at = started_at - interval '600 s' WHERE id = $1", event_id)
            await node.sql("UPDATE tournament_deadlines SET due_at = '-infinity' WHERE tournament_id = $1", event_id)
        after = await reaches(wire, other_node, path)
    assert not after["cancelled"]
    assert after["standings"][0]["player"] == entrants[0]["id"]
    assert all(match in after["matches"] for match in before["matches"] if match["status"] == "over")
