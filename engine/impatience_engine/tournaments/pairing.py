"""Pairing a round by points with no rematch, as a cheapest perfect matching.

In an odd field the bye is one more player, ranked last.
"""

from itertools import combinations, groupby
from typing import Final

from msgspec import Struct

from .matching import Pair, cheapest_matching, plan_rounds

FIRST_REACH: Final = 8
MAX_PLANNED_FIELD: Final = 64
MAX_ALTERNATIVES: Final = 4


class PairingField(Struct, frozen=True, array_like=True):
    """All that pairing needs to know. Pairing may be slow, so this is a value that another process can be sent."""

    players: tuple[str, ...]  # those still in, by points and then by seed
    half_points: tuple[int, ...]
    met: tuple[tuple[int, int], ...]  # as indexes into `players`
    had_bye: tuple[int, ...]  # as indexes into `players`
    rounds_left: int  # counting the one to be paired


def pair_by_points(field: PairingField) -> list[tuple[str, str | None]]:
    """The next round, top match first and the bye last; [] if any would need a rematch or a second bye."""
    count = len(field.players)
    size = count + count % 2
    barred = {(min(pair), max(pair)) for pair in field.met} | {(rank, count) for rank in field.had_bye}
    pairs = _best_round(field, size, barred)
    if pairs and size <= MAX_PLANNED_FIELD:
        pairs = _keep_later_rounds_possible(field, size, barred, pairs)
    return [
        (field.players[first], field.players[second] if second < count else None)
        for first, second in sorted(pairs, key=lambda pair: (pair[1] == count, pair))
    ]


def _best_round(field: PairingField, size: int, barred: set[Pair]) -> list[Pair]:
    """The cheapest round that avoids the barred pairs.

    It matters most that the bye goes to a low rank, then that opponents are close in points, and last that the top
    half of a group on equal points meets its bottom half.
    """
    count, points = len(field.players), field.half_points
    ideal = _ideal_opponents(points)
    gap_cost = 2 * size * size
    bye_cost = gap_cost * size * (points[0] - points[-1] + 1) ** 2

    def cost(first: int, second: int) -> int:
        if second == count:
            return bye_cost * (count - first)
        gap = points[first] - points[second]
        return gap_cost * gap * gap + (second - first if gap else abs(second - ideal[first]))

    # Half a million edges would take many seconds, and nearly all join players who should never meet.
    reach = size if size <= MAX_PLANNED_FIELD else FIRST_REACH + 2 * len(barred) // size
    while True:
        candidates = {
            (first, second)
            for first in range(count)
            for centre in (first, ideal[first])
            for second in range(max(first + 1, centre - reach), min(count, centre + reach + 1))
        }
        if size > count:
            candidates.update((rank, count) for rank in range(count))
        pairs = cheapest_matching(size, {pair: cost(*pair) for pair in sorted(candidates - barred)})
        if pairs or reach >= size:
            return pairs
        reach *= 4


def _ideal_opponents(points: tuple[int, ...]) -> list[int]:
    """For each rank, the rank that is further down by half the size of its group on equal points."""
    ideal: list[int] = []
    for _, group in groupby(points):
        members = len(list(group))
        ideal.extend(range(len(ideal) + members // 2, len(ideal) + members // 2 + members))
    return ideal


def _keep_later_rounds_possible(field: PairingField, size: int, barred: set[Pair], best: list[Pair]) -> list[Pair]:
    """Keep the best round, unless it would make a later round impossible and some other round would not."""
    allowed = set(combinations(range(size), 2)) - barred
    fewest_opponents = min(sum(rank in pair for pair in allowed) for rank in range(size))
    later_rounds = min(field.rounds_left, fewest_opponents) - 1
    # Dirac's theorem: a pairing exists for as long as everyone may still meet half the field.
    if later_rounds == 0 or fewest_opponents - later_rounds >= size // 2:
        return best
    names = [*field.players, ""][:size]
    if plan_rounds(names, allowed - set(best), later_rounds):
        return best
    plan = plan_rounds(names, allowed, later_rounds + 1)
    if not plan:
        return best
    for lowest_pair in best[::-1][:MAX_ALTERNATIVES]:
        other = _best_round(field, size, barred | {lowest_pair})
        if other and plan_rounds(names, allowed - set(other), later_rounds):
            return other
    return plan[0]
