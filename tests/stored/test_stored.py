"""What a release stored opens whole in every later one. The files beside this are added to, and never changed."""

import json

import asyncpg
import pytest

from impatience_engine import read_replay, verify_replay
from impatience_engine.packing import unpack_moves
from tests.rig.processes import create_database, impatience
from tests.rig.stored import V1, holds
from tests.rig.wire import PASSWORD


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
