import codecs
import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from impatience_engine import BadReplay, Game, read_replay, verify_replay
from impatience_engine.replay import MAX_REPLAY_BYTES
from impatience_engine.seeds import clean_seed, commitment

from .tables import winning_game

SEED, MOVES = winning_game("klondike-3")


def seat(name, count, status, place):
    game, moves = Game("klondike-3", SEED), [[100 * number, move] for number, move in enumerate(MOVES[:count], 1)]
    for ms, move in moves:
        game.play(move, ms)
    figures = {"peak": game.peak, "time_ms": game.peak_ms, "score": game.score, "undos": game.undos, "hints": 2}
    return {
        "player": "p",
        "name": name,
        "status": status,
        "done_ms": 100 * count,
        "place": place,
        "moves": moves,
    } | figures


REPLAY = {
    "format": "impatience-replay",
    "version": 1,
    "race": "abc",
    "started_at": "2026-01-02T03:04:05Z",
    "variant": "klondike-3",
    "seed": clean_seed(SEED),
    "commitment": commitment("klondike-3", clean_seed(SEED)),
    "time_limit_s": 900,
    "seats": [seat("Аня", len(MOVES), "cleared", 1), seat("Bo", 40, "stopped", 2)],
}
TEXT = json.dumps(REPLAY, ensure_ascii=False, indent=2)


def changed(path, value):
    document = target = copy.deepcopy(REPLAY)
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value
    return json.dumps(document).encode()


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.replace("\n", "\r\n").encode() + b"\r\n",
        *(TEXT.encode(encoding) for encoding in ("utf-16", "utf-16-le", "utf-16-be", "utf-32")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        json.dumps(REPLAY | {"comment": "new"}, sort_keys=True).encode(),
    ],
    ids=range(8),
)
def test_a_file_that_was_saved_again_reads_the_same(data):
    assert read_replay(data) == read_replay(TEXT.encode())
    verify_replay(read_replay(data))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        (["seed"], "other", "commitment"),
        (["variant"], "spider", "one of the variants"),
        (["version"], 2, "newer version"),
        (["seats"], [], "seats"),
        (["seats", 1, "moves", 3, 1], "t1>t1", "seat 1 .*move 4"),
        (["seats", 1, "moves", 3, 0], 5, "move 4.*before"),
        (["time_limit_s"], 1, "past the time limit"),
        (["seats", 1, "status"], "cleared", "not cleared"),
        (["seats", 0, "status"], "stopped", "clear the table"),
        (["seats", 1, "status"], "playing", "has ended"),
        (["seats", 1, "done_ms"], 1, "done_ms"),
        *((["seats", 0, field], 7777, field) for field in ("peak", "time_ms", "score", "undos", "place", "done_ms")),
    ],
)
def test_a_false_claim_is_named(path, value, cause):
    with pytest.raises(BadReplay, match=cause):
        verify_replay(read_replay(changed(path, value)))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b" \n", "empty"),
        (TEXT.encode()[:500], "cut off"),
        (TEXT.encode("utf-16")[:501], "cut off"),
        (b"[" * 100_000, "nested too deeply"),
        (b"<html>", "not JSON"),
        (b"[]", "not a replay"),
        (TEXT.encode("cp1251"), "not UTF-8"),
        (b" " * (MAX_REPLAY_BYTES + 1), "too large"),
    ],
    ids=range(8),
)
def test_an_unreadable_file_is_explained(data, cause):
    with pytest.raises(BadReplay, match=cause):
        read_replay(data)


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=())),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)
paths = st.sampled_from(
    [[key] for key in REPLAY]
    + [["seats", 1, key] for key in REPLAY["seats"][1]]
    + [["seats", 1, "moves", 2], ["seats", 1, "moves", 2, 0], ["seats", 1, "moves", 2, 1]]
)


@settings(max_examples=600)
@given(st.binary() | st.builds(changed, paths, anything) | st.integers(0, 3000).map(lambda n: TEXT.encode()[:n]))
def test_any_file_verifies_or_is_refused_in_one_short_line(data):
    try:
        replay = read_replay(data)
        verify_replay(replay)
        outcome = replay.format
    except BadReplay as refusal:
        outcome = str(refusal)
    assert 0 < len(outcome.encode()) < 1200
    assert "\n" not in outcome
