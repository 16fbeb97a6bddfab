"""The replay format, and reading a file of it."""

import json
from datetime import datetime
from typing import Annotated, Final

import msgspec
from msgspec import Meta, Struct

from .errors import BadReplay
from .race import MAX_SEATS, MAX_TIME_LIMIT_S, SeatStatus

FORMAT: Final = "impatience-replay"
VERSION: Final = 1
MAX_REPLAY_BYTES: Final = 32 * 2**20
"""Eight seats at the limit of moves, indented and saved as UTF-16, take about half of this."""
MAX_NAME_LENGTH: Final = 200
MAX_MOVES: Final = 10_000


class ReplaySeat(Struct, frozen=True, kw_only=True):
    player: str
    name: Annotated[str, Meta(max_length=MAX_NAME_LENGTH)]
    ghost: bool = False
    status: SeatStatus
    done_ms: int | None
    place: int | None
    peak: int
    time_ms: int
    score: int
    hints: Annotated[int, Meta(ge=0)]
    undos: int
    credit_ms: Annotated[int, Meta(ge=0)] = 0
    """The seat's lag credit, which its times already have taken off."""
    moves: Annotated[list[tuple[int, str]], Meta(max_length=MAX_MOVES)]


class Replay(Struct, frozen=True, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    race: str
    started_at: datetime
    variant: str
    seed: str
    commitment: str
    time_limit_s: Annotated[int, Meta(ge=1, le=MAX_TIME_LIMIT_S)]
    aborted: bool = False
    seats: Annotated[list[ReplaySeat], Meta(min_length=1, max_length=MAX_SEATS)]


def read_replay(data: bytes) -> Replay:
    """Read a replay file in UTF-8, UTF-16 or UTF-32, with or without a BOM. Raises `BadReplay`; doesn't verify."""
    document = _parse(data)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise BadReplay(f'this is JSON, but not a replay: expected "format": "{FORMAT}"')
    version = document.get("version")
    if type(version) is not int or version < 1:
        raise BadReplay(f'expected "version" to be the whole number {VERSION}, with no quotes')
    if version > VERSION:
        raise BadReplay(f"the replay is of a newer version than {VERSION}, the last that this release reads: upgrade")
    try:
        replay = msgspec.convert(document, Replay)
        # Only encoding finds a lone surrogate, which would fail whoever printed it.
        msgspec.json.encode(replay)
    except msgspec.ValidationError as error:
        raise BadReplay(f"a field is wrong: {str(error)[:200]}") from None
    except UnicodeEncodeError:
        raise BadReplay("a field holds a lone surrogate, which is not text") from None
    return replay


def _parse(data: bytes) -> object:
    if len(data) > MAX_REPLAY_BYTES:
        raise BadReplay(f"the file is too large: a replay is at most {MAX_REPLAY_BYTES // 2**20} MiB")
    if not data.strip():
        raise BadReplay("the file is empty")
    try:
        return json.loads(data, parse_float=_number, parse_constant=_refuse_constant)
    except UnicodeDecodeError as error:
        raise BadReplay(f"the file is cut off, or is not UTF-8 or UTF-16 text (byte {error.start})") from None
    except RecursionError:
        raise BadReplay("the file is nested too deeply to be a replay") from None
    except ValueError as error:
        raise BadReplay(f"the file is cut off, or is not JSON: {error}") from None


def _refuse_constant(name: str) -> None:
    raise BadReplay(f"the file is not JSON, which has no {name}")


def _number(text: str) -> float:
    """To JSON, and so to a browser, 900.0 is the whole number 900."""
    number = float(text)
    return int(number) if number.is_integer() else number
