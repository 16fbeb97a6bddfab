"""Backbone as a puzzle. Every tableau pile is a run in one suit, so its top card and its length describe it."""

from collections.abc import Iterator
from typing import Final, TypeAlias

from ...cards import KING, NAMES, Card, Cards, rank, suit
from ...games.notation import FOUNDATION, MAX_COLUMNS, STOCK, WASTE, Move, Pile
from ...table import Table
from .piles import COCCYX, LEFT_SPINE, RIGHT_SPINE
from .solver_deadlock import can_be_emptied
from .solver_line import GAP, ONE_MORE, Run, Step, moves_for, run_of

Runs: TypeAlias = tuple[Run, ...]
Reserve: TypeAlias = tuple[Cards, Cards, Cards]
State: TypeAlias = tuple[Runs, int, int, Reserve, Cards, Cards, bool]
"""
- `runs`: the tableau's piles, sorted, without the empty ones.
- `ahead`, `behind`: the card that each suit's higher foundation takes next, and its lower one.
- `reserve`: the two spines and the coccyx.
- `waste`, and `stock` in the order of drawing.
- `can_recycle`.
"""
Child: TypeAlias = tuple[int, int, State, Step]

_CARDS: Final = range(len(NAMES))
# A spare bit after each king marks a full foundation, and keeps a king from building on the next suit's ace.
_BIT: Final = tuple(1 << suit(card) * 14 + rank(card) for card in _CARDS)

# What a step gains or costs, found by trial. These order the search, and have no bearing on a verdict.
_LEAVING_A_SPINE: Final = 10
_LEAVING_THE_COCCYX: Final = 60
_LEAVING_THE_WASTE: Final = tuple(10 + 2 * (KING - rank(card)) for card in _CARDS)
_GOING_HOME: Final = 5
_REARRANGING: Final = 1
_SPLITTING: Final = 100


def _pile_cost(other_piles: int, bottom: Card) -> int:
    """Starting a pile costs more when few gaps are left, and when its bottom card leaves little room to build."""
    return 7 + other_piles + (6 - rank(bottom)) * 3 // 2


_PILE_COST: Final = tuple(tuple(_pile_cost(others, card) for card in _CARDS) for others in range(MAX_COLUMNS))


class BackbonePuzzle:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._columns = table.variant.columns
        piles = table.piles
        runs = tuple(sorted(run_of(cards) for cards in piles[: self._columns] if cards))
        heights = [sorted(table.foundations[own::4]) for own in range(4)]
        behind, ahead = (sum(1 << own * 14 + pair[which] for own, pair in enumerate(heights)) for which in (0, 1))
        reserve = (piles[LEFT_SPINE], piles[RIGHT_SPINE], piles[COCCYX])
        can_recycle = table.recycles == 0
        self.start: State = (runs, ahead, behind, reserve, piles[WASTE], piles[STOCK][::-1], can_recycle)
        self._talon_size = len(piles[WASTE]) + len(piles[STOCK])
        self.stages = 2 * self._talon_size + 2

    def is_won(self, state: State) -> bool:
        _, _, _, reserve, waste, stock, _ = state
        return not (waste or stock or any(reserve))

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps)

    def children(self, state: State) -> list[Child]:
        runs, ahead, behind, reserve, waste, stock, can_recycle = state
        tops = 0
        for run in runs:
            bit = _BIT[run >> 4]
            # A card that its suit's lower foundation takes is safe there: nothing is left to build on it, and its
            # twin doesn't need that foundation.
            if bit & behind:
                return [_home_from_tableau(state, run)]
            tops |= bit
        left, right, coccyx = reserve
        if not (can_recycle or can_be_emptied(waste, left, right, stock + coccyx, self._columns)):
            return []
        fitting = tops >> 1
        gaps = self._columns - len(runs)
        playable = -1 if gaps else fitting | ahead | behind

        children: list[Child] = []
        for source, card, rest, under, gain in _playable_outside(reserve, waste, playable):
            bit = _BIT[card]
            if bit & (ahead | behind):
                higher, lower = (ahead + bit, behind) if bit & ahead else (ahead, behind + bit)
                child = (runs, higher, lower, rest, under, stock, can_recycle)
                children.append((0, -gain - _GOING_HOME, child, (-source, -FOUNDATION, 1)))
                if bit & behind:
                    return children[-1:]
            if bit & fitting:
                for host in runs:
                    if host >> 4 == card + 1:
                        child = (_changed(runs, host, host + ONE_MORE), ahead, behind, rest, under, stock, can_recycle)
                        children.append((0, -gain, child, (-source, host, 1)))
            if gaps:
                child = (_with_pile(runs, card), ahead, behind, rest, under, stock, can_recycle)
                children.append((0, _PILE_COST[len(runs)][card] - gain, child, (-source, GAP, 1)))

        if tops & ahead:
            children += [_home_from_tableau(state, run) for run in runs if _BIT[run >> 4] & ahead]
        for cost, rearranged, step in _rearrangements(runs, fitting, gaps):
            children.append((0, cost, (rearranged, ahead, behind, reserve, waste, stock, can_recycle), step))
        return children + self._drawn_to(state, playable)

    def _drawn_to(self, state: State, playable: int) -> list[Child]:
        """The step that draws up to the next playable card, or that recycles if there is none."""
        runs, ahead, behind, reserve, waste, stock, can_recycle = state
        for drawn, card in enumerate(stock, 1):
            if _BIT[card] & playable:
                child = (runs, ahead, behind, reserve, waste + stock[:drawn], stock[drawn:], can_recycle)
                return [(drawn, 0, child, (-STOCK, -WASTE, drawn))]
        if not (can_recycle and (waste or stock)):
            return []
        # In each pass, states with as many cards left in the stock share a stage.
        child = (runs, ahead, behind, reserve, b"", waste + stock, False)
        return [(1 + self._talon_size - len(waste), 0, child, (-STOCK, -WASTE, len(stock) + 1))]


def _playable_outside(
    reserve: Reserve, waste: Cards, playable: int
) -> Iterator[tuple[Pile, Card, Reserve, Cards, int]]:
    """Each playable card from outside the tableau: its pile, the reserve and the waste without it, and the gain."""
    left, right, coccyx = reserve
    if waste and _BIT[waste[-1]] & playable:
        yield WASTE, waste[-1], reserve, waste[:-1], _LEAVING_THE_WASTE[waste[-1]]
    if coccyx:
        yield COCCYX, coccyx[0], (left, right, b""), waste, _LEAVING_THE_COCCYX
        return
    if left and _BIT[left[-1]] & playable:
        yield LEFT_SPINE, left[-1], (left[:-1], right, b""), waste, _LEAVING_A_SPINE
    if right and _BIT[right[-1]] & playable:
        yield RIGHT_SPINE, right[-1], (left, right[:-1], b""), waste, _LEAVING_A_SPINE


def _rearrangements(runs: Runs, fitting: int, gaps: int) -> Iterator[tuple[int, Runs, Step]]:
    """The steps within the tableau, with their costs."""
    for run in runs:
        card, length = run >> 4, run & 15
        if length > 1 and gaps:
            split = _with_pile(_changed(runs, run, run - ONE_MORE), card)
            yield _PILE_COST[len(runs)][card] + _SPLITTING, split, (run, GAP, 1)
        if length > 1 and _BIT[card] & fitting:
            for host in runs:
                if host >> 4 == card + 1:
                    crossed = _changed(_changed(runs, run, run - ONE_MORE), host, host + ONE_MORE)
                    yield _REARRANGING, crossed, (run, host, 1)
        # A whole pile moves in one step, where there are gaps enough to carry it.
        bottom = card + length - 1
        if _BIT[bottom] & fitting and length <= 1 << gaps:
            for host in runs:
                if host >> 4 == bottom + 1:
                    joined = _changed(_changed(runs, run, GAP), host, host + ONE_MORE * length)
                    # Carrying a long pile is tedious, and the more gaps there are, the less one more is worth.
                    tedium = _REARRANGING * length * gaps * gaps
                    yield tedium - _PILE_COST[len(runs) - 1][bottom], joined, (run, host, length)


def _home_from_tableau(state: State, run: Run) -> Child:
    runs, ahead, behind, reserve, waste, stock, can_recycle = state
    card, is_alone = run >> 4, run & 15 == 1
    bit = _BIT[card]
    ahead, behind = (ahead + bit, behind) if bit & ahead else (ahead, behind + bit)
    gain = _GOING_HOME + (_PILE_COST[len(runs) - 1][card] if is_alone else 0)
    runs = _changed(runs, run, GAP if is_alone else run - ONE_MORE)
    return 0, -gain, (runs, ahead, behind, reserve, waste, stock, can_recycle), (run, -FOUNDATION, 1)


def _with_pile(runs: Runs, card: Card) -> Runs:
    return tuple(sorted((*runs, card << 4 | 1)))


def _changed(runs: Runs, old: Run, new: Run) -> Runs:
    changed = list(runs)
    if new != GAP:
        changed[changed.index(old)] = new
        changed.sort()
    else:
        changed.remove(old)
    return tuple(changed)
