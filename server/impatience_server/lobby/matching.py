"""Who in the queue meets whom."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import Final, NamedTuple

ANYONE_AFTER_S: Final = 8
UNRATED_AFTER_S: Final = 4
"""A rated seek that would also race unrated first gets this long to find a rated rival."""


class Seeking(NamedTuple):
    player_id: str
    variant: str
    rating: float | None
    """It is None in the unrated queue."""
    is_bot: bool
    waited_s: float
    last_rival_id: str | None = None
    blocked: Sequence[str] = ()
    is_mixed: bool = False
    """Whether it may meet a seek of the other kind, unrated."""


def window(waited_s: float) -> float:
    """Returns the widest gap in rating that is accepted for someone who has waited this long."""
    return 75 * 2 ** (waited_s / 2) if waited_s < ANYONE_AFTER_S else math.inf


def pair_up(seeks: Sequence[Seeking]) -> list[tuple[Seeking, Seeking]]:
    """Whoever has waited longest chooses first, and takes the nearest in rating. A player is paired only once.

    After the sorting, a seek looks only at its neighbours, and past those whom it must or would rather not meet.
    """
    seeks = sorted(seeks, key=lambda seek: -seek.waited_s)
    upwards, downwards = _Chains(seeks, 1), _Chains(seeks, -1)
    blocks = {(seek.player_id, blocked) for seek in seeks for blocked in seek.blocked}
    turns_of: defaultdict[str, list[int]] = defaultdict(list)
    for turn, seek in enumerate(seeks):
        turns_of[seek.player_id].append(turn)

    pairs: list[tuple[Seeking, Seeking]] = []
    for turn, seek in enumerate(seeks):
        if turn not in upwards:
            continue
        nearest_first = heapq.merge(upwards.after(turn), downwards.after(turn))
        rival = _choose(seek, (seeks[other] for _, other in nearest_first), blocks)
        leaving = [turn]
        if rival and _gap(seek, rival) <= window(seek.waited_s):
            pairs.append((seek, rival))
            leaving = turns_of[seek.player_id] + turns_of[rival.player_id]
        for each in leaving:
            upwards.discard(each)
            downwards.discard(each)
    return pairs + _pair_across(seeks, {seek.player_id for pair in pairs for seek in pair}, blocks)


def _pair_across(
    seeks: Sequence[Seeking], paired: set[str], blocks: Set[tuple[str, str]]
) -> list[tuple[Seeking, Seeking]]:
    """Pairs rated seeks with unrated ones, among those who are left and allow it. People and bots stay apart.

    Few unrated seeks are ever left, since they take anyone.
    """
    left = [seek for seek in seeks if seek.is_mixed and seek.player_id not in paired]
    unrated = [seek for seek in left if seek.rating is None]
    pairs = []
    for seek in left:
        if seek.rating is None or seek.waited_s < UNRATED_AFTER_S or seek.player_id in paired:
            continue
        alike = (other for other in unrated if (other.variant, other.is_bot) == (seek.variant, seek.is_bot))
        if rival := _choose(seek, (other for other in alike if other.player_id not in paired), blocks):
            pairs.append((seek, rival))
            paired |= {seek.player_id, rival.player_id}
    return pairs


class _Chains:
    """Each queue as a linked list, by rating in one direction and then by turn. A turn is an index into `seeks`."""

    def __init__(self, seeks: Sequence[Seeking], direction: int) -> None:
        self._seeks = seeks
        self._next: dict[int, int | None] = {}
        self._previous: dict[int, int | None] = {}
        last_in: dict[tuple[str, bool | None], int] = {}
        for turn in sorted(range(len(seeks)), key=lambda turn: direction * (seeks[turn].rating or 0)):
            queue = _queue(seeks[turn])
            self._link(last_in.get(queue), turn)
            self._next[turn], last_in[queue] = None, turn

    def __contains__(self, turn: int) -> bool:
        return turn in self._next

    def after(self, turn: int) -> Iterator[tuple[float, int]]:
        """Yields the gap to each seek further along, with its turn."""
        other = self._next[turn]
        while other is not None:
            yield _gap(self._seeks[turn], self._seeks[other]), other
            other = self._next[other]

    def discard(self, turn: int) -> None:
        if turn in self:
            self._link(self._previous.pop(turn), self._next.pop(turn))

    def _link(self, first: int | None, second: int | None) -> None:
        if first is not None:
            self._next[first] = second
        if second is not None:
            self._previous[second] = first


def _queue(seek: Seeking) -> tuple[str, bool | None]:
    """Rated bots and rated people queue apart, and the unrated all together."""
    return seek.variant, None if seek.rating is None else seek.is_bot


def _choose(seek: Seeking, nearest_first: Iterable[Seeking], blocks: Set[tuple[str, str]]) -> Seeking | None:
    """A rematch comes only when there is nobody else."""
    rematch = None
    for other in nearest_first:
        ids = seek.player_id, other.player_id
        if seek.player_id == other.player_id or ids in blocks or ids[::-1] in blocks:
            continue
        if not _just_met(seek, other):
            return other
        rematch = rematch or other
    return rematch


def _just_met(one: Seeking, other: Seeking) -> bool:
    return one.last_rival_id == other.player_id or other.last_rival_id == one.player_id


def _gap(one: Seeking, other: Seeking) -> float:
    return abs((one.rating or 0) - (other.rating or 0))
