"""What a topic's follower is sent: a document in pieces, and then the differences from one document to the next.

Nothing here names a field of the document, so a new one reaches the pages by itself.
"""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, Final

from msgspec import UNSET, Struct
from msgspec.structs import asdict, replace

from impatience_protocol.messages import Update

_ROWS_A_PIECE: Final = 512
_ROWS_COMPARED_AT_ONCE: Final = 256


def pieces_of(document: Struct) -> Iterator[Update]:
    """The updates that build the document from nothing. Each is small enough for a slow connection."""
    fields = {name: value for name, value in asdict(document).items() if value is not UNSET}
    long = {
        name: value for name, value in fields.items() if isinstance(value, list | dict) and len(value) > _ROWS_A_PIECE
    }
    yield Update(fields=fields | {name: type(long[name])() for name in long}, anew=True, more=bool(long))
    for name, rows in long.items():
        for start in range(0, len(rows), _ROWS_A_PIECE):
            end = start + _ROWS_A_PIECE
            if isinstance(rows, dict):
                yield Update(merged={name: dict(islice(rows.items(), start, end))}, more=True)
            else:
                yield Update(spliced={name: [[0, start, 0], *rows[start:end]]}, more=True)
    if long:
        yield Update()


def difference(old: Struct, new: Struct) -> Update:
    update = Update()
    if old == new:
        return update
    for name, value in asdict(new).items():
        before = getattr(old, name)
        if isinstance(value, list) and value and isinstance(value[0], Struct) and before:
            if (steps := _splice(before, value)) != [[0, len(before), 0]]:
                update.spliced[name] = steps
        elif value == before:
            continue
        elif isinstance(value, dict) and before and before.keys() <= value.keys():
            update.merged[name] = {key: item for key, item in value.items() if before.get(key) != item}
        else:
            update.fields[name] = value
    return update


def _splice(old: Sequence[Struct], new: Sequence[Struct]) -> list[Any]:
    """The new list as whole rows, and runs of old ones: `[start, count, shift]`, where `shift` is added to `place`.

    One win can move a thousand players down a place, and they then take one run.
    """
    kept = _common_start(old, new)
    steps: list[Any] = [[0, kept, 0]] if kept else []
    index_of = {_key(row, index): index for index, row in enumerate(old[kept:], kept)}
    for position, row in enumerate(new[kept:], kept):
        index = index_of.get(_key(row, position))
        if index is None or (shift := _shift(old[index], row)) is None:
            steps.append(row)
        elif steps and isinstance(run := steps[-1], list) and (run[0] + run[1], run[2]) == (index, shift):
            run[1] += 1
        else:
            steps.append([index, 1, shift])
    return steps


def _common_start(old: Sequence[Struct], new: Sequence[Struct]) -> int:
    """Unchanged rows are mostly the same objects, and lists of those compare at almost no cost."""
    count, most = 0, min(len(old), len(new))
    for step in (_ROWS_COMPARED_AT_ONCE, 1):
        while count + step <= most and old[count : count + step] == new[count : count + step]:
            count += step
    return count


def _key(row: Struct, index: int) -> object:
    """Which old row to compare with. A wrong guess costs only bytes."""
    return getattr(row, "id", None) or getattr(row, "player", None) or index


def _shift(old: Any, new: Any) -> int | None:
    """How far the row's place has moved, or None if anything else in it has changed."""
    if old is new or old == new:
        return 0
    before, after = getattr(old, "place", None), getattr(new, "place", None)
    return after - before if before and after and replace(old, place=after) == new else None
