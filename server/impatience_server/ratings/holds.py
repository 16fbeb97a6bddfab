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


async def is_win_held(connection: Connection, race: RaceRecord) -> bool:
    """Only the winner's flag matters, so that raising one is no way out of a loss. A ghost has its run's flag."""
    winners = [seat for seat in race.seats if seat.place == 1]
    if len(winners) != 1:
        return False
    seat_id = winners[0].ghost.seat_id if winners[0].ghost else winners[0].id
    is_held: bool = await connection.fetchval(f"SELECT {IS_HELD} FROM seats WHERE id = $1", seat_id)
    return is_held
