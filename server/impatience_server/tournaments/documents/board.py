"""The live board of a heat."""

from collections import Counter
from collections.abc import Mapping
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.race import SeatResult, places
from impatience_engine.tournaments import Event
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import HeatBoard, HeatRow

from ...base.database import Connection
from ...races.heats import Runner, read_runners

_ROWS: Final = 32
"""Every row changes all the time, so a large field's board has only its leaders."""
_NOT_YET_RACING: Final = (SeatStatus.WAITING, SeatStatus.READY)


async def runners_of(connection: Connection, event: Event | None) -> list[Runner] | None:
    """Everyone who is called to the present heat or has raced it. None if nobody has been called."""
    if event is None or event.heat is None or event.heat.called_at_s is None:
        return None
    races = [match.races[-1] for match in event.runs() if match.live_race or match.run]
    return await read_runners(connection, races)


def board_of(event: Event, runners: list[Runner], players: Mapping[str, Player]) -> HeatBoard:
    assert event.heat
    earned = places([SeatResult(runner.status, runner.peak, runner.time_ms) for runner in runners])
    leaders = sorted(zip(earned, runners, strict=True), key=lambda pair: (pair[0], pair[1].player_id))[:_ROWS]
    statuses = Counter(runner.status for runner in runners)
    peaks = Counter(runner.peak for runner in runners if runner.status is not SeatStatus.RESIGNED)
    waiting = sum(statuses[status] for status in _NOT_YET_RACING)
    return HeatBoard(
        round=event.rounds_paired,
        is_dealt=event.heat.is_dealt,
        field=len(runners) + sum(not match.live_race for match in event.unfinished()),
        ready=len(runners) - statuses[SeatStatus.WAITING],
        done=len(runners) - waiting - statuses[SeatStatus.PLAYING],
        first_done_ms=event.heat.first_done_ms,
        peaks=[peaks[peak] for peak in range(max(peaks, default=-1) + 1)],
        rows=[_row(place, runner, players[runner.player_id]) for place, runner in leaders],
    )


def _row(place: int, runner: Runner, player: Player) -> HeatRow:
    time_ms = runner.time_ms if runner.status is SeatStatus.CLEARED else None
    return HeatRow(player.id, player.name, place, runner.status, runner.peak, runner.percent, time_ms)
