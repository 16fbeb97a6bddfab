"""How far the spectators of a delayed race have got. The protocol holds back only moves, so pages ask this."""

from impatience_protocol.documents import DelayedClock, RaceStatus

from .public import clock_of
from .race import RaceRecord


def delayed_clock(race: RaceRecord) -> DelayedClock:
    if race.started_at is None:
        return DelayedClock(ms=0, end_ms=0 if race.ended_at else None)
    end_ms = race.running.ms_at(race.ended_at) if race.ended_at else None
    if end_ms is not None and race.status is RaceStatus.OVER:
        # The verdict can come a little after the last move. A house bot's last move can come long after the verdict.
        end_ms = min(end_ms, clock_of(race, 0))
    return DelayedClock(ms=race.running.ms_at(race.now) - _delay_s(race) * 1000, end_ms=end_ms)


def is_result_held(race: RaceRecord) -> bool:
    """Whether the race has ended, and the public has yet to see that."""
    return race.is_open and is_end_unseen(race)


def is_end_unseen(race: RaceRecord) -> bool:
    """Whether the race has ended, and those who see its cards have yet to see that."""
    clock = delayed_clock(race)
    return _delay_s(race) > 0 and clock.end_ms is not None and clock.ms < clock.end_ms


def _delay_s(race: RaceRecord) -> int:
    return 0 if race.is_sealed else race.delay_s
