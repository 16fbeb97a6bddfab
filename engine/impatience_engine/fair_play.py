"""Signs of a script in a seat's timing. They are for a moderator to weigh, and prove nothing."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import quantiles
from typing import Final

_BURST_GAP_MS: Final = 25
_STALL_MS: Final = 500
"""A burst may arrive in pieces this far apart."""
_WINDOW: Final = 30
"""Card plays. Draws, undos and auto-finish take no thought, and aren't counted."""
_FASTEST_HAND_MS: Final = 150
_EVENEST_HAND: Final = 0.12


def suspicions(moves: Sequence[tuple[int, str]]) -> dict[str, dict[str, float]]:
    """The evidence by kind: `pace`, `even`, both or neither."""
    gaps = [later - earlier for earlier, later in pairwise([0, *(ms for ms, _ in moves)])]
    plays = [index for index, (_, move) in enumerate(moves) if ">" in move]
    found = {"pace": _inhuman_pace(gaps, plays), "even": _machine_rhythm(gaps, plays)}
    return {kind: evidence for kind, evidence in found.items() if evidence}


def _inhuman_pace(gaps: list[int], plays: list[int]) -> dict[str, float] | None:
    times = _as_played(gaps)
    windows = [(times[last] - times[first], first) for first, last in zip(plays, plays[_WINDOW:], strict=False)]
    took_ms, first = min(windows, default=(_WINDOW * _FASTEST_HAND_MS, 0))
    if took_ms >= _WINDOW * _FASTEST_HAND_MS:
        return None
    return {"plays": _WINDOW, "ms_a_play": round(took_ms / _WINDOW), "from_move": first + 1}


def _as_played(gaps: list[int]) -> list[float]:
    """Moves that arrive together after a silence were made during it, and are spread over it again."""
    starts = [
        index
        for index, (gap, following) in enumerate(pairwise([*gaps, _BURST_GAP_MS]))
        if index == 0 or gap >= (_STALL_MS if following < _BURST_GAP_MS else _BURST_GAP_MS)
    ]
    times: list[float] = []
    for start, end in pairwise([*starts, len(gaps)]):
        began, step = times[-1] if times else 0, sum(gaps[start:end]) / (end - start)
        times += [began + step * count for count in range(1, end - start + 1)]
    return times


def _machine_rhythm(gaps: list[int], plays: list[int]) -> dict[str, float] | None:
    pauses = [gaps[index] for index in plays if gaps[index] >= _BURST_GAP_MS]
    if len(pauses) < _WINDOW:
        return None
    lower, median, upper = quantiles(pauses)
    if (upper - lower) / median >= _EVENEST_HAND:
        return None
    return {"plays": len(pauses), "median_ms": round(median), "spread_ms": round(upper - lower)}
