"""What a release stored opens whole in every later one. The files beside this are added to, and never changed."""

import json
from pathlib import Path

import pytest

from impatience_engine import read_replay, verify_replay
from impatience_engine.packing import unpack_moves
from impatience_engine.variants import VARIANTS

V1 = Path(__file__).parent / "v1"


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_replay_file_verifies_and_its_stored_values_give_its_moves(variant):
    replay = read_replay((V1 / f"{variant}.json").read_bytes())
    verify_replay(replay)
    stored = json.loads((V1 / "moves.json").read_text())[variant]
    assert [list(unpack_moves(bytes.fromhex(packed))) for packed in stored] == [seat.moves for seat in replay.seats]
    assert [seat.status for seat in replay.seats] == ["cleared", "stopped"]
