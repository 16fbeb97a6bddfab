"""Finding paces and rhythms that no person could keep."""

from collections.abc import Container, Sequence
from itertools import pairwise
from statistics import median_low, quantiles
from typing import Final, TypeAlias

from ..games.notation import DRAW, UNDO, Move
from .arrivals import STALL_MS, TOGETHER_MS, Arrival, Span, silent_ms

Figures: TypeAlias = dict[str, int]

_DRAW_MS: Final = 40
_SPRINT_PLAY_MS: Final = 200
_FLURRY_MS: Final = 1500
"""By how much a few quick taps, or the network's jitter, may get ahead of a sprinting hand."""
_WHOLE_LINE_PLAY_MS: Final = 250

_FEWEST_PAUSES: Final = 18
"""A clear of Klondike turns up 21 cards, so it has at least that many plays."""
_FEWEST_PAUSES_BY_HAND: Final = 8
_EVENEST_HAND: Final = 0.12

_FEWEST_REACTIONS: Final = 5
_QUICKEST_USUAL_REACTION_MS: Final = 200
_QUICKEST_SHARE_OF_A_KNOWN_PLAY: Final = 0.7


def is_play(move: Move) -> bool:
    return ">" in move.text


def inhuman_sprint(moves: Sequence[Arrival], silences: Sequence[Span]) -> Figures | None:
    """Returns the figures of a stretch of moves that is too fast for a person, or None.

    It imagines the fastest person starting each move as early as the connection allows, and finds where they fall
    furthest behind.
    """
    hand_ms = first = 0
    worst_ms, stretch = _FLURRY_MS, None
    for index, arrival in enumerate(moves):
        ms, earliest_ms = arrival.ms, arrival.earliest_ms
        hand_ms += _least_ms(arrival, _SPRINT_PLAY_MS)
        if hand_ms <= earliest_ms:
            hand_ms, first = earliest_ms, index
        if hand_ms - ms > worst_ms:
            worst_ms, stretch = hand_ms - ms, (first, index + 1)
    return _pace_of(moves, *stretch, silences) if stretch else None


def inhuman_clear(moves: Sequence[Arrival], first: int, silences: Sequence[Span]) -> Figures | None:
    """Returns the figures of a clear that is too fast as a whole, from move `first` on, or None.

    This catches a line too short for `inhuman_sprint`: it allows no flurry, and expects a slower pace.
    """
    starts = [index for index in range(first + 1, len(moves)) if moves[index].ms - moves[index - 1].ms >= STALL_MS]
    spare_ms = 0
    for start, end in pairwise([first, *starts, len(moves)]):
        began_ms = moves[start].earliest_ms
        if start > first and not moves[start].follows_a_silence:
            began_ms = max(began_ms, moves[start - 1].ms)
        needed_ms = sum(_least_ms(each, _WHOLE_LINE_PLAY_MS) for each in moves[start:end])
        # A long pause before one run of moves doesn't pay for the haste of another.
        spare_ms += min(moves[end - 1].ms - began_ms - needed_ms, STALL_MS)
    return _pace_of(moves, first, len(moves), silences) if spare_ms < 0 else None


def machine_rhythm(moves: Sequence[Arrival]) -> Figures | None:
    """The page's own moves keep a beat, so the plays that can't be its own must be even too."""
    gaps = [(later.ms - earlier.ms, later) for earlier, later in pairwise(moves) if is_play(later.move)]
    pauses = [gap for gap, _ in gaps if gap >= TOGETHER_MS]
    by_hand = [gap for gap, play in gaps if gap >= TOGETHER_MS and not (play.may_be_automatic and gap < STALL_MS)]
    if len(pauses) < _FEWEST_PAUSES or len(by_hand) < _FEWEST_PAUSES_BY_HAND:
        return None
    if not (_are_even(pauses) and _are_even(by_hand)):
        return None
    lower, median, upper = quantiles(pauses)
    return {"plays": len(pauses), "median_ms": round(median), "spread_ms": round(upper - lower)}


def feigned_distance(moves: Sequence[Arrival], new_card_plays: Container[int]) -> Figures | None:
    """Returns the figures of reactions that are too quick once lag credit is taken off them, or None.

    Nobody usually plays a card that they have only just seen much sooner than they play one that they knew.
    """
    new, known = list[int](), list[int]()
    for number, (earlier, later) in enumerate(pairwise(moves), start=2):
        if is_play(later.move) and not later.may_be_automatic and (gap := later.ms - earlier.ms) >= TOGETHER_MS:
            (new if number in new_card_plays else known).append(gap)
    if len(new) < _FEWEST_REACTIONS:
        return None
    new_ms, known_ms = median_low(new), sorted(known)[len(known) // 4] if known else 0
    if new_ms >= max(known_ms * _QUICKEST_SHARE_OF_A_KNOWN_PLAY, _QUICKEST_USUAL_REACTION_MS):
        return None
    return {"plays": len(new), "new_ms": new_ms, "known_ms": known_ms}


def _are_even(pauses: Sequence[int]) -> bool:
    lower, median, upper = quantiles(pauses)
    return (upper - lower) / median < _EVENEST_HAND


def _least_ms(arrival: Arrival, play_ms: int) -> int:
    """Undo takes a hand no time, since its key repeats when it is held. Nor does a move that the page makes."""
    if arrival.move is UNDO or arrival.may_be_automatic:
        return 0
    return _DRAW_MS if arrival.move is DRAW else play_ms


def _pace_of(moves: Sequence[Arrival], first: int, end: int, silences: Sequence[Span]) -> Figures:
    from_ms, to_ms = moves[first].earliest_ms, moves[end - 1].ms
    plays = sum(is_play(each.move) for each in moves[first:end])
    return {
        "from_move": first + 1,
        "moves": end - first,
        "plays": plays,
        "ms_a_play": round((to_ms - from_ms) / max(plays, 1)),
        "arrived_in_ms": to_ms - moves[first].ms,
        "allowed_ms": to_ms - from_ms,
        "silent_ms": silent_ms(silences, from_ms, to_ms),
    }
