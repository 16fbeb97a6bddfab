"""A flagged result counts for nothing until a moderator dismisses its case."""

from typing import Final

from ..base.database import Connection
from ..base.steps import Moment
from ..races.race import RaceRecord

RELEASE: Final = Moment[[Connection, RaceRecord], None]()
"""A case that held this race's result has been dismissed. The race and the case's player are locked."""

IS_HELD: Final = """EXISTS (
    SELECT FROM cases WHERE cases.race_id = seats.race_id AND cases.player_id = seats.player_id AND holds_result)"""
"""SQL for whether the result in a row of `seats` waits for a moderator."""


def winning_seat_id(race: RaceRecord) -> int | None:
    """The seat whose flag holds a race's ratings. A ghost has its run's flag.

    Only the winner's matters, so that raising one is no way out of a loss.
    """
    winners = [seat for seat in race.seats if seat.place == 1]
    if len(winners) != 1:
        return None
    return winners[0].ghost.seat_id if winners[0].ghost else winners[0].id
