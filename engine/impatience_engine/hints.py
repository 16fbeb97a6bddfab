"""Choosing a useful move from known cards alone.

A move *gains* if play can't reverse it: a card goes to a foundation, turns face up, or leaves the waste or the
reserve. A hint is a gain, or the first step of a shortest way to one. So following hints never repeats a position.
"""

from typing import Final

from .cards import UNKNOWN
from .games.notation import AUTO, DRAW, FOUNDATION, WASTE, Move
from .table import Table

MAX_ARRANGEMENTS: Final = 200
"""This bounds a hint's time.

It is checked only between levels of the search, so that a hint which starts a series of moves is followed by hints that
finish it.
"""


def hint(table: Table) -> Move | None:
    """A useful move on a table whose unseen cards are `UNKNOWN`, or None if it is stuck."""
    if table.can_auto:
        return AUTO
    if table.variant.own_hints:
        return table.variant.own_hints(table)
    reachable: list[Table] = []
    seen = {_arrangement(table)}
    level: list[tuple[Table, Move | None]] = [(table, None)]
    while level and len(seen) <= MAX_ARRANGEMENTS:
        next_level: list[tuple[Table, Move | None]] = []
        for position, first_step in level:
            reachable.append(position)
            gains = {move: _gain(position, move) for move in position.plays()}
            if any(gains.values()):
                return first_step or max(gains, key=gains.__getitem__)
            for move in gains:
                after = position.play(move)[0]
                if (arrangement := _arrangement(after)) not in seen:
                    seen.add(arrangement)
                    next_level.append((after, first_step or move))
        level = next_level
    return DRAW if _drawing_helps(table, reachable) else None


def _arrangement(table: Table) -> tuple[bytes, ...]:
    """The tableau, whatever the order of its piles."""
    return tuple(sorted(table.piles[: table.variant.columns]))


def _gain(table: Table, move: Move) -> int:
    """How much a legal play is worth; 0 if it only rearranges the tableau."""
    variant, cards = table.variant, table.piles[move.source]
    to_foundation = move.target == FOUNDATION
    if to_foundation and variant.is_spare(table, cards[-1]):
        return 100
    if move.source < variant.columns:
        moved = 1 if to_foundation else variant.cards_that_fit(table, move.source, move.target)
        hidden = table.face_down[move.source]
        if hidden and hidden + moved == len(cards):
            return 80 + hidden
        return 30 if to_foundation else 0
    if to_foundation:
        return 40
    # Empty piles are scarce, and the reserve is harder to get at than the waste.
    return (60 if table.piles[move.target] else 10) + (0 if move.source == WASTE else len(cards))


def _drawing_helps(table: Table, reachable: list[Table]) -> bool:
    """Whether drawing on will show a new card, or one that some reachable tableau takes."""
    variant = table.variant
    ends = {column[-1:] for position in reachable for column in position.piles[: variant.columns]}
    # After the rest of this pass and one whole pass, the same cards come round again.
    last_pass = table.recycles + 1
    while table.can_draw and table.recycles <= last_pass:
        table, drawn = table.play(DRAW)
        if not drawn:
            continue
        card = drawn[-1]
        if UNKNOWN in drawn or table.foundation_for(card) is not None:
            return True
        if any(variant.builds_on(card, end[0]) if end else variant.fills_a_gap(card) for end in ends):
            return True
    return False
