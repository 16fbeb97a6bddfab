"""Arena: free players gather in a pool and are paired from it, until time is up."""

from typing import Final

from ..event import Event, Match, Tally
from .base import Format, Traits

MAX_ARENA_MATCHES: Final = 20_000
WIN_POINTS: Final = 2
WINS_FOR_STREAK: Final = 2
POOL_WAIT_S: Final = 3
REMATCH_WAITS_S: Final = (15, 60, 240)
"""How long two who have lately met once, twice or more wait for another race to end, before they meet again."""


class Arena(Format):
    name = "arena"
    traits = Traits(
        min_entrants=0,
        takes_duration=True,
        has_rounds=False,
        takes_window=False,
        uses_seeding=False,
        allows_late_entry=True,
        allows_sitting_out=True,
    )
    default_duration_s = 1800

    @property
    def noun(self) -> str:
        return "an arena"

    def expected_matches(self, entrants: int) -> float:
        return 4 * entrants

    def update(self, event: Event, is_paused: bool) -> None:
        event.pairs_at_s = None
        if not (is_paused or event.is_closed):
            _pair_when_ready(event)

    def will_pair_more(self, event: Event) -> bool:
        return not event.is_closed

    def points_for_win(self, tally: Tally) -> float:
        return 2 * WIN_POINTS if self.is_on_streak(tally) else WIN_POINTS

    def scores_tie(self, match: Match) -> bool:
        """Otherwise two friends could earn a point a second by stopping at once."""
        return not match.idle_races or match.idle_races < match.races_counted

    def is_on_streak(self, tally: Tally) -> bool:
        return tally.streak >= WINS_FOR_STREAK


def _pair_when_ready(event: Event) -> None:
    busy, now = set(event.busy), event.clock_s
    rests = {player: event.tallies[player].rests_until_s for player in event.free_players() if player not in busy}
    pool = [player for player, until in rests.items() if until <= now]
    times = [until for until in rests.values() if until > now]
    if len(pool) < 2:
        event.pool_since_s = None
    else:
        event.pool_since_s = now if event.pool_since_s is None else event.pool_since_s
        if (due := event.pool_since_s + _wait_s(event, pool)) > now:
            times.append(due)
        else:
            event.pool_since_s = None
            _pair(event, pool)
    event.pairs_at_s = min(times, default=None)


def _wait_s(event: Event, pool: list[str]) -> int:
    if not event.unfinished():
        return 0  # There is nobody to wait for.
    if len(pool) > 2 or not _have_just_met(event, *pool):
        return POOL_WAIT_S
    meetings = event.tallies[pool[0]].recent_rivals.count(pool[1])
    return REMATCH_WAITS_S[min(meetings, len(REMATCH_WAITS_S)) - 1 if meetings else 0]


def _have_just_met(event: Event, first: str, second: str) -> bool:
    return event.tallies[first].last_match == event.tallies[second].last_match >= 0


def _pair(event: Event, free: list[str]) -> None:
    free.sort(key=lambda player: -event.tallies[player].points)
    if len(free) % 2:
        # Whoever has just played waits, so that nobody is left out twice running. Of three, it mustn't force a rematch.
        spare = [one for one in free if len(free) > 3 or not _have_just_met(event, *set(free) - {one})]
        free.remove(max(reversed(spare), key=lambda player: _recency(event.tallies[player])))
    _prefer_new_rivals(event, free)
    _avoid_rematches(event, free)
    for first, second in zip(free[::2], free[1::2], strict=True):
        event.add_match(1, first, second)
        if len(event.matches) >= MAX_ARENA_MATCHES:
            event.is_closed = True
            return


def _recency(tally: Tally) -> tuple[int, int]:
    return tally.last_match, tally.wins + tally.ties + tally.losses


def _prefer_new_rivals(event: Event, free: list[str]) -> None:
    """Put beside each player the nearest in points whom they haven't met lately, or else whom they met longest ago."""
    for index in range(0, len(free), 2):
        recent = event.tallies[free[index]].recent_rivals
        near = free[index + 1 : index + 2 + len(recent)]
        staleness = [recent.index(rival) if rival in recent else len(recent) for rival in near]
        free.insert(index + 1, free.pop(index + 1 + staleness.index(max(staleness))))


def _avoid_rematches(event: Event, free: list[str]) -> None:
    """Swap neighbours so that no pair has just met. A player has one last opponent, so one swap a pair is enough."""
    if len(free) <= 2:
        return
    for index in range(0, len(free), 2):
        if _have_just_met(event, free[index], free[index + 1]):
            upper = index + 1 if index + 2 < len(free) else index - 1
            free[upper], free[upper + 1] = free[upper + 1], free[upper]
