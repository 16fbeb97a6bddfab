"""A sound replay file, and one set of bad ones for every reader of replays."""

import codecs
import copy
import json
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st

from impatience_engine import Game
from impatience_engine.replay import MAX_REPLAY_BYTES
from impatience_engine.seeds import clean_seed, commitment
from tests.engine.tables import winning_game

SEED, MOVES = winning_game("klondike-3")
ABSENT = object()


def _seat(name, count, status, place):
    game, moves = Game("klondike-3", SEED), [[100 * number, move] for number, move in enumerate(MOVES[:count], 1)]
    for ms, move in moves:
        game.play(move, ms)
    figures = {"peak": game.peak, "time_ms": game.peak_ms, "score": game.score, "undos": game.undos, "hints": 2}
    ending = {"status": status, "done_ms": 100 * count, "place": place}
    return {"player": "p", "name": name, "moves": moves} | ending | figures


REPLAY = {
    "format": "impatience-replay",
    "version": 1,
    "race": "abc",
    "started_at": "2026-01-02T03:04:05Z",
    "variant": "klondike-3",
    "seed": clean_seed(SEED),
    "commitment": commitment("klondike-3", clean_seed(SEED)),
    "time_limit_s": 900,
    "seats": [_seat("Аня", len(MOVES), "cleared", 1), _seat("Bo", 40, "stopped", 2)],
}
TEXT = json.dumps(REPLAY, ensure_ascii=False, indent=2)

PATHS = [
    *([key] for key in (*REPLAY, "aborted")),
    *(["seats", 1, key] for key in (*REPLAY["seats"][1], "ghost", "credit_ms")),
    ["seats", 1],
    ["seats", 1, "moves", 2],
    ["seats", 1, "moves", 2, 0],
    ["seats", 1, "moves", 2, 1],
]
"""Every field of the format."""

anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters(exclude_categories=())),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


def changed(path, value):
    document = target = copy.deepcopy(REPLAY)
    for key in path[:-1]:
        target = target[key]
    target[path[-1]] = value
    if value is ABSENT:
        del target[path[-1]]
    return json.dumps(document).encode()


SAVED_AGAIN = [
    codecs.BOM_UTF8 + TEXT.replace("\n", "\r\n").encode() + b"\r\n",
    codecs.BOM_UTF16_LE + TEXT.encode("utf-16-le"),
    codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
    json.dumps(REPLAY | {"comment": "new"}, sort_keys=True).encode(),
    changed(["time_limit_s"], 900.0),
]

RELEASED = [
    path.read_bytes()
    for path in sorted(Path(__file__).parents[1].glob("stored/v*/*.json"))
    if b'"impatience-replay"' in path.read_bytes()[:100]
]


class BadFile(NamedTuple):
    data: bytes
    python_says: str
    page_says: str


def _wrong_field(path, value):
    return BadFile(changed(path, value), path[-1], f"“{path[-1]}” is missing or wrong")


BAD_FILES = [
    BadFile(b" \n", "empty", "is empty"),
    BadFile(TEXT.encode()[:500], "cut off", "cut off"),
    BadFile(TEXT.encode("utf-16")[:501], "cut off", "cut off"),
    BadFile(b"[" * 100_000, "nested too deeply", "not JSON"),
    BadFile(b"<html>", "not JSON", "not JSON"),
    BadFile(changed(["comment"], float("nan")), "has no NaN", "not JSON"),
    BadFile(b"[]", "not a replay", "not a replay"),
    BadFile(b"null", "not a replay", "not a replay"),
    BadFile(TEXT.encode("cp1251"), "not UTF-8", "UTF-8"),
    BadFile(b" " * (MAX_REPLAY_BYTES + 1), "too large", "too large"),
    BadFile(changed(["seed"], "other"), "commitment", "commitment doesn't match"),
    BadFile(changed(["seed"], "x" * 65), "a seed has", "“seed”"),
    BadFile(changed(["variant"], "constructor"), "one of the variants", "“variant” is missing or wrong"),
    BadFile(changed(["version"], 2), "newer version", "newer version"),
    BadFile(changed(["seats", 1, "name"], "\ud800"), "lone surrogate", "“name”"),
    BadFile(changed(["seats", 1, "moves", 3, 1], "t1>t1"), "seat 1 .*move 4", "Bo: move 4"),
    BadFile(changed(["seats", 1, "moves", 3, 0], 5), "move 4.*before", "Bo: move 4"),
    BadFile(changed(["seats", 1, "moves", 3], [400, MOVES[3], 0]), "moves", "“moves”"),
    BadFile(changed(["time_limit_s"], 1), "past the time limit", "move 11"),
    BadFile(changed(["seats", 1, "status"], "cleared"), "not cleared", "“status”"),
    BadFile(changed(["seats", 0, "status"], "stopped"), "clear the table", "“status”"),
    BadFile(changed(["seats", 1, "status"], "playing"), "has ended", "“status”"),
    BadFile(changed(["seats", 1, "done_ms"], 1), "done_ms", "“done_ms”"),
    *(
        BadFile(changed(["seats", 0, field], 7777), field, f"“{field}” doesn't follow")
        for field in ("peak", "time_ms", "score", "undos", "place", "done_ms")
    ),
    _wrong_field(["seats"], []),
    _wrong_field(["seats", 0, "hints"], -5),
    _wrong_field(["seats", 0, "credit_ms"], -1),
    _wrong_field(["seats", 0, "name"], "x" * 201),
    _wrong_field(["seats", 1, "moves"], [[0, "draw"]] * 10_001),
    _wrong_field(["started_at"], ABSENT),
    _wrong_field(["started_at"], "2026-02-30T00:00:00Z"),
    _wrong_field(["time_limit_s"], 3601),
    _wrong_field(["aborted"], "no"),
]
