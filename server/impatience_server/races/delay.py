"""How far the spectators of a delayed race have got. The protocol holds back only moves, so pages ask this."""

from impatience_protocol.documents import DelayedClock, RaceStatus

from .public import clock_of
from .race import RaceRecord


def delayed_clock(race: RaceRecord) -> DelayedClock:
    if race.started_at is None:
        return DelayedClock(ms=0, end_ms=0 if race.ended_at else None)
    end_ms = race.running.ms_at(race.ended_at) if race.ended_at else None
    if end_ms is not None and race.status is RaceStatus.OVER:
        end_ms = min(end_ms, clock_of(race, 0))
    delay_s = race.delay_s if race.shows_cards else 0
    return DelayedClock(ms=race.running.ms_at(race.now) - delay_s * 1000, end_ms=end_ms)
