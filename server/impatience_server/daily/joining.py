"""A guest's daily attempts, when their races join an account. Nobody comes out of it with two at one deal."""

from ..base.database import Connection
from ..players.steps import Joining
from .results import copy_results_of


async def second_attempts(connection: Connection, joining: Joining) -> list[str]:
    """Returns the guest's attempts at deals that the account has attempted too."""
    rows = await connection.fetch(
        """SELECT guests.race_id FROM daily_attempts guests JOIN daily_attempts own USING (day, variant)
           JOIN races ON races.id = own.race_id
           WHERE guests.player_id = $1 AND own.player_id = $2 AND status <> 'aborted'""",
        joining.guest_id,
        joining.account_id,
    )
    return [row[0] for row in rows]


async def move_attempts(connection: Connection, joining: Joining) -> None:
    """The guest's own row stays, or the guest could attempt the deal again. The board goes by whose the seat is."""
    await connection.execute(
        """INSERT INTO daily_attempts (day, variant, player_id, race_id, was_seen)
           SELECT day, variant, $2, race_id, was_seen FROM daily_attempts WHERE player_id = $1 AND race_id = ANY($3)
           ON CONFLICT (day, variant, player_id)
           DO UPDATE SET race_id = excluded.race_id, was_seen = excluded.was_seen""",
        *joining,
    )
    await copy_results_of(connection, [joining.guest_id, joining.account_id])
