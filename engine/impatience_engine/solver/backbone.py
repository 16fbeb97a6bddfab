"""Backbone as a puzzle. Every tableau pile is a run in one suit, so its top card and its length describe it."""

from typing import Final, TypeAlias

from ..cards import NAMES, Cards, rank, suit
from ..moves import COCCYX, FOUNDATION, LEFT_SPINE, MAX_COLUMNS, RIGHT_SPINE, STOCK, WASTE, Move
from ..table import Table
from .backbone_line import GAP, ONE_MORE, Step, moves_for, run_of

State: TypeAlias = tuple[tuple[int, ...], int, int, tuple[Cards, ...], Cards, Cards, bool]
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

W = dict(reserve=20, talon=10, low=0, home=4, pile=25, convex=3, unsafe=0, high=0, rlow=0)


class Backbone:
    def __init__(self, table: Table) -> None:
        self._table = table
        piles = table.piles
        runs = tuple(sorted(run_of(cards) for cards in piles[:MAX_COLUMNS] if cards))
        heights = [sorted(table.foundations[own::4]) for own in range(4)]
        behind, ahead = (sum(1 << own * 14 + pair[which] for own, pair in enumerate(heights)) for which in (0, 1))
        reserve = (piles[LEFT_SPINE], piles[RIGHT_SPINE], piles[COCCYX])
        can_recycle = table.recycles == 0
        self.start: State = (runs, ahead, behind, reserve, piles[WASTE], piles[STOCK][::-1], can_recycle)
        self._talon_size = len(piles[WASTE]) + len(piles[STOCK])
        self.stages = 2 * self._talon_size + 2
        self.pile = [W["pile"] + W["convex"] * (n - 4) for n in range(9)]
        self.talon = [W["talon"] + W["low"] * (6 - rank(c)) // 4 for c in _CARDS]
        self.base = [W["high"] * (6 - rank(c)) // 4 for c in _CARDS]

    def is_won(self, state: State) -> bool:
        return not (state[4] or state[5] or any(state[3]))

    def moves_for(self, steps: list[Step]) -> list[Move]:
        return moves_for(self._table, steps)

    def children(self, state: State) -> list[Child]:
        runs, ahead, behind, reserve, waste, stock, can_recycle = state
        home = W["home"]
        tops = 0
        for run in runs:
            bit = _BIT[run >> 4]
            if bit & behind:
                # Both of the cards that could be built on it are home, and its twin doesn't need this foundation.
                return [self._home_from_tableau(state, run)]
            tops |= bit
        fitting = tops >> 1
        gaps = MAX_COLUMNS - len(runs)
        playable = -1 if gaps else fitting | ahead | behind

        left, right, coccyx = reserve
        offers = []
        if waste and _BIT[waste[-1]] & playable:
            offers.append((WASTE, waste[-1], reserve, waste[:-1], -self.talon[waste[-1]]))
        if coccyx:
            offers.append((COCCYX, coccyx[0], (left, right, b""), waste, -2 * W["reserve"]))
        else:
            if left and _BIT[left[-1]] & playable:
                offers.append((LEFT_SPINE, left[-1], (left[:-1], right, b""), waste, -W["reserve"]))
            if right and _BIT[right[-1]] & playable:
                offers.append((RIGHT_SPINE, right[-1], (left, right[:-1], b""), waste, -W["reserve"]))

        children: list[Child] = []
        for source, card, rest, under, cost in offers:
            bit = _BIT[card]
            if bit & ahead:
                child = (runs, ahead + bit, behind, rest, under, stock, can_recycle)
                children.append((0, cost - home, child, (-source, -FOUNDATION, 1)))
            elif bit & behind:
                child = (runs, ahead, behind + bit, rest, under, stock, can_recycle)
                children.append((0, cost - home - W["unsafe"], child, (-source, -FOUNDATION, 1)))
            if bit & behind:
                return children[-1:]
            if bit & fitting:
                for host in runs:
                    if host >> 4 == card + 1:
                        child = (_changed(runs, host, host + ONE_MORE), ahead, behind, rest, under, stock, can_recycle)
                        children.append((0, cost, child, (-source, host, 1)))
            if gaps:
                child = (tuple(sorted((*runs, card << 4 | 1))), ahead, behind, rest, under, stock, can_recycle)
                children.append((0, cost + self.pile[len(runs) + 1] + self.base[card], child, (-source, GAP, 1)))

        for run in runs:
            card, length = run >> 4, run & 15
            if _BIT[card] & ahead:
                children.append(self._home_from_tableau(state, run))
            if length > 1 and gaps:
                split = tuple(sorted((*_changed(runs, run, run - ONE_MORE), card << 4 | 1)))
                child = (split, ahead, behind, reserve, waste, stock, can_recycle)
                children.append((0, self.pile[len(split)] + self.base[card] + 1, child, (run, GAP, 1)))
            if length > 1 and _BIT[card] & fitting:
                for host in runs:
                    if host >> 4 == card + 1:
                        crossed = _changed(_changed(runs, run, run - ONE_MORE), host, host + ONE_MORE)
                        children.append(
                            (0, 1, (crossed, ahead, behind, reserve, waste, stock, can_recycle), (run, host, 1))
                        )
            # A whole pile moves in one step, where there are gaps enough to carry it.
            if _BIT[card + length - 1] & fitting and length <= 1 << gaps:
                for host in runs:
                    if host >> 4 == card + length:
                        joined = _changed(_changed(runs, run, 0), host, host + ONE_MORE * length)
                        child = (joined, ahead, behind, reserve, waste, stock, can_recycle)
                        children.append(
                            (0, -self.pile[len(runs)] - self.base[card + length - 1], child, (run, host, length))
                        )

        # A draw can wait until the card that it leads to is playable.
        for drawn, card in enumerate(stock, 1):
            if _BIT[card] & playable:
                child = (runs, ahead, behind, reserve, waste + stock[:drawn], stock[drawn:], can_recycle)
                children.append((drawn, 0, child, (-STOCK, -WASTE, drawn)))
                break
        else:
            if can_recycle and (waste or stock):
                child = (runs, ahead, behind, reserve, b"", waste + stock, False)
                advance = 1 + self._talon_size - len(waste)
                children.append((advance, 0, child, (-STOCK, -WASTE, len(stock) + 1)))
        return children

    def _home_from_tableau(self, state: State, run: int) -> Child:
        runs, ahead, behind, reserve, waste, stock, can_recycle = state
        bit = _BIT[run >> 4]
        cost = -W["home"]
        if bit & ahead:
            ahead += bit
        else:
            behind += bit
            cost -= W["unsafe"]
        if run & 15 == 1:
            cost -= self.pile[len(runs)] + self.base[run >> 4]
        runs = _changed(runs, run, run - ONE_MORE if run & 15 > 1 else 0)
        return 0, cost, (runs, ahead, behind, reserve, waste, stock, can_recycle), (run, -FOUNDATION, 1)


def _changed(runs: tuple[int, ...], old: int, new: int) -> tuple[int, ...]:
    changed = list(runs)
    if new:
        changed[changed.index(old)] = new
        changed.sort()
    else:
        changed.remove(old)
    return tuple(changed)
