"""An easier Backbone, with far fewer states: runs move without gaps to carry them, so they are always kept joined.

A state says at which cards the piles begin and end, and not which beginning goes with which end. Splitting a pile is
then never needed: a card that would have gone on the uncovered part can take the gap instead.
"""

from collections.abc import Iterator
from typing import Final, NamedTuple, TypeAlias

from ...cards import NAMES, Cards
from ...games.notation import STOCK, WASTE
from ...table import Table
from .piles import COCCYX, LEFT_SPINE, RIGHT_SPINE
from .solver_deadlock import UNIT, can_be_emptied, count_of

_UNITS: Final = int("01" * 56, 2)
_NEXT: Final = 2
"""The shift from a card to the next in its suit."""
_PILE_COST: Final = 10
_LEAVING_THE_WASTE: Final = 10
_LEAVING_THE_RESERVE: Final = 30


class Played(NamedTuple):
    """The tableau and the foundations, as counts of cards."""

    laid: int
    tops: int
    bottoms: int
    gaps: int
    ahead: int
    """The cards that each suit's higher foundation takes next."""
    behind: int


State: TypeAlias = tuple[Played, Cards, Cards, Cards, Cards, Cards, bool]
"""After `Played`: the spines, the coccyx, the waste, the stock in the order of drawing, and whether it can recycle."""
Child: TypeAlias = tuple[int, int, State, int]


class EasierBackbonePuzzle:
    def __init__(self, table: Table, joins_need_a_gap: bool) -> None:
        """With `joins_need_a_gap`, a pile of several cards joins another only while some column is empty."""
        self._columns = table.variant.columns
        self._joins_need_a_gap = joins_need_a_gap
        piles = table.piles
        runs = [cards for cards in piles[: self._columns] if cards]
        heights = [sorted(table.foundations[own::4]) for own in range(4)]
        behind, ahead = (
            sum(UNIT[13 * own] << _NEXT * pair[which] for own, pair in enumerate(heights)) for which in (0, 1)
        )
        tops, bottoms = (sum(UNIT[cards[end]] for cards in runs) for end in (-1, 0))
        played = self._joined(count_of(b"".join(runs)), tops, bottoms, self._columns - len(runs), ahead, behind)
        talon = (piles[WASTE], piles[STOCK][::-1])
        self.start: State = (played, piles[LEFT_SPINE], piles[RIGHT_SPINE], piles[COCCYX], *talon, not table.recycles)
        self._talon_size = sum(map(len, talon))
        self.stages = 2 * self._talon_size + 2

    def is_won(self, state: State) -> bool:
        _, left, right, coccyx, waste, stock, _ = state
        return not (left or right or coccyx or waste or stock)

    def children(self, state: State) -> list[Child]:
        played, left, right, coccyx, waste, stock, can_recycle = state
        laid, tops, _, gaps, ahead, behind = played
        if safe := _present(laid) & behind:
            return [(0, -1, (self._home_from_tableau(played, safe & -safe), *state[1:]), 0)]
        if not (can_recycle or can_be_emptied(waste, left, right, stock + coccyx, self._columns)):
            return []

        fitting = _present(tops) >> _NEXT
        # Once both its hosts have been played, one of them must wait on the tableau until this card has gone home.
        # So the card can't be in the way there, unless it makes a pile harder to move.
        outside = count_of(left) + count_of(right) + count_of(coccyx) + count_of(waste) + count_of(stock)
        harmless = 0 if self._joins_need_a_gap else fitting & ~(_present(outside) >> _NEXT)
        children: list[Child] = []
        for card, gain, rest in _outside(state):
            unit = UNIT[card]
            ways = [_home(played, unit)] if unit & (ahead | behind) else []
            if gaps or unit & fitting:
                ways.append(self._laid(played, unit))
            if unit & behind or unit & harmless:
                return [(0, -gain, (ways[0 if unit & behind else -1], *rest), card)]
            children += [(0, _PILE_COST * (gaps - way.gaps) - gain, (way, *rest), card) for way in ways]

        going = _present(laid if gaps else tops) & ahead
        while going:
            going ^= (unit := going & -going)
            after = self._home_from_tableau(played, unit)
            children.append((0, _PILE_COST * (gaps - after.gaps) - 1, (after, *state[1:]), unit))

        playable = -1 if gaps else fitting | ahead | behind
        for drawn, card in enumerate(stock, 1):
            if UNIT[card] & playable:
                later = (played, left, right, coccyx, waste + stock[:drawn], stock[drawn:], can_recycle)
                return [*children, (drawn, 0, later, len(NAMES))]
        if can_recycle and (waste or stock):
            later = (played, left, right, coccyx, b"", waste + stock, False)
            children.append((1 + self._talon_size - len(waste), 0, later, len(NAMES)))
        return children

    def _laid(self, played: Played, unit: int) -> Played:
        laid, tops, bottoms, gaps, ahead, behind = played
        if _present(tops) & (host := unit << _NEXT):
            return self._joined(laid + unit, tops + unit - host, bottoms, gaps, ahead, behind)
        return self._joined(laid + unit, tops + unit, bottoms + unit, gaps - 1, ahead, behind)

    def _home_from_tableau(self, played: Played, unit: int) -> Played:
        laid, tops, bottoms, gaps, ahead, behind = _home(played, unit)
        if _present(tops) & unit:
            tops -= unit
        else:
            # The cards that cover it move to a gap.
            bottoms += unit >> _NEXT
            gaps -= 1
        if _present(bottoms) & unit:
            bottoms -= unit
            gaps += 1
        else:
            tops += unit << _NEXT
        return self._joined(laid - unit, tops, bottoms, gaps, ahead, behind)

    def _joined(self, laid: int, tops: int, bottoms: int, gaps: int, ahead: int, behind: int) -> Played:
        while True:
            uncovered = _present(tops)
            joining = _present(bottoms) & uncovered >> _NEXT
            if not gaps and self._joins_need_a_gap:
                joining &= uncovered
            if not joining:
                return Played(laid, tops, bottoms, gaps, ahead, behind)
            unit = joining & -joining
            bottoms -= unit
            tops -= unit << _NEXT
            gaps += 1


def easier_puzzles(table: Table) -> Iterator[EasierBackbonePuzzle]:
    for joins_need_a_gap in (True, False):
        yield EasierBackbonePuzzle(table, joins_need_a_gap)


def _present(counts: int) -> int:
    return (counts | counts >> 1) & _UNITS


def _home(played: Played, unit: int) -> Played:
    """With a foundation one card higher."""
    laid, tops, bottoms, gaps, ahead, behind = played
    step = (unit << _NEXT) - unit
    return Played(laid, tops, bottoms, gaps, *((ahead + step, behind) if unit & ahead else (ahead, behind + step)))


def _outside(state: State) -> Iterator[tuple[int, int, tuple[Cards, Cards, Cards, Cards, Cards, bool]]]:
    """Each card that may be played from outside the tableau, the gain, and the rest of the state without it."""
    _, left, right, coccyx, waste, stock, can_recycle = state
    if waste:
        yield waste[-1], _LEAVING_THE_WASTE, (left, right, coccyx, waste[:-1], stock, can_recycle)
    if coccyx:
        yield coccyx[0], _LEAVING_THE_RESERVE, (left, right, b"", waste, stock, can_recycle)
        return
    if left:
        yield left[-1], _LEAVING_THE_RESERVE, (left[:-1], right, b"", waste, stock, can_recycle)
    if right:
        yield right[-1], _LEAVING_THE_RESERVE, (left, right[:-1], b"", waste, stock, can_recycle)
