"""Giving a guest's races to the account that the guest logs in to, or to whoever takes over their entry."""

from itertools import chain
from typing import Final, NamedTuple

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.steps import Steps
from ..players.steps import BEFORE_JOINING, JOINING, Joining
from .kinds import kind_where

# A tournament's races move with the entry, later. Of the unfinished races only a daily attempt moves, so that it
# uses up the account's. Another might seat a commentator, or someone whom the room's maker has removed.
_CAN_MOVE: Final = f"""
ghost IS NULL AND tournament_id IS NULL AND (
    races.status = 'over' OR races.status <> 'aborted' AND {kind_where(lambda kind: kind.joins_account_unfinished)})
"""
_LOCK_RACES: Final = f"""
SELECT races.id FROM races JOIN seats ON race_id = races.id WHERE player_id = $1 AND {_CAN_MOVE}
ORDER BY races.id FOR NO KEY UPDATE OF races
"""
_LOCK_PLAYERS: Final = "SELECT id, account, bot, banned FROM players WHERE id IN ($1, $2) ORDER BY id FOR NO KEY UPDATE"
# A ghost goes with the seat that it is a recording of.
_MOVE: Final = """
WITH moved AS (
    UPDATE seats SET player_id = $2 WHERE player_id = $1 AND race_id = ANY($3) AND ghost IS NULL RETURNING id
), ghosts AS (
    UPDATE seats SET player_id = $2 FROM races
    WHERE races.id = race_id AND ended_at IS NOT NULL AND player_id = $1
      AND (ghost->>'seat_id')::bigint IN (SELECT id FROM moved)
)
UPDATE races SET version = version + 1 WHERE id = ANY($3)
"""
_BELONGINGS: Final = f"""
SELECT count(*) FILTER (WHERE {_CAN_MOVE}),
       EXISTS (SELECT FROM entrants WHERE player_id = $1),
       count(*) FILTER (WHERE ghost IS NULL AND tournament_id IS NULL AND ended_at IS NULL AND NOT ({_CAN_MOVE})) > 0
       OR EXISTS (SELECT FROM tournaments WHERE organiser_id = $1)
       OR EXISTS (SELECT FROM co_organisers WHERE player_id = $1)
FROM races JOIN seats ON race_id = races.id WHERE player_id = $1
"""
_LOCK_EVENTS_RACES: Final = """
SELECT races.id, ended_at IS NULL FROM races JOIN seats ON race_id = races.id
WHERE player_id = $2 AND tournament_id = ANY($1) ORDER BY races.id FOR NO KEY UPDATE OF races
"""
_IS_AT_A_TABLE: Final = """
SELECT EXISTS (SELECT FROM seats WHERE race_id = ANY($1) AND player_id = $2 AND ghost IS NULL AND status <> 'waiting')
"""
# A new epoch closes the former player's connection to a race that is yet to be dealt.
_HAND_OVER: Final = """
WITH moved AS (
    UPDATE seats SET player_id = $3, epoch = epoch + (race_id = ANY($4))::int, node_id = NULL
    WHERE race_id = ANY($1) AND player_id = $2
)
UPDATE races SET version = version + 1, absent = array_replace(absent, $2, $3) WHERE id = ANY($1)
"""


class Belongings(NamedTuple):
    """What a guest is told before they log in."""

    races: int
    """How many can join an account, unless it has a seat in them or its own attempt at the deal."""
    has_entries: bool
    has_more: bool
    """Whether there is anything that can join no account, such as a tournament of their own or a race under way."""


async def belongings_of(pool: Pool, guest_id: str) -> Belongings:
    [row] = await pool.fetch(_BELONGINGS, guest_id)
    return Belongings(*row)


async def lock_for_handover(
    connection: Connection, stage_ids: list[str], player_id: str, heir_id: str
) -> tuple[list[str], list[str]]:
    """Locks the player's races in these stages, and both players. Returns the races, and the unfinished ones."""
    rows = await connection.fetch(_LOCK_EVENTS_RACES, stage_ids, player_id)
    # A ban or a deletion that is under way would otherwise miss the entry.
    await connection.execute("SELECT FROM players WHERE id IN ($1, $2) ORDER BY id FOR SHARE", player_id, heir_id)
    return [row[0] for row in rows], [race_id for race_id, is_unfinished in rows if is_unfinished]


async def hand_over_seats(
    connection: Connection, race_ids: list[str], unfinished: list[str], player_id: str, heir_id: str
) -> None:
    """It refuses from the moment that the player is ready, so no deal is ever played from two devices."""
    if await connection.fetchval(_IS_AT_A_TABLE, unfinished, player_id):
        raise Refusal(Code.ENTRY_IN_RACE, "that member is in a race of this tournament: try again when it is over")
    await connection.execute(_HAND_OVER, race_ids, player_id, heir_id, unfinished)


async def join_account(connection: Connection, guest_id: str, account_id: str, steps: Steps) -> None:
    """Call this before the transaction locks a player. The guest lives on, with whatever can't move."""
    race_ids = [row[0] for row in await connection.fetch(_LOCK_RACES, guest_id)]
    await connection.execute("SELECT FROM seats WHERE race_id = ANY($1) ORDER BY id FOR NO KEY UPDATE", race_ids)
    players = {row["id"]: row for row in await connection.fetch(_LOCK_PLAYERS, guest_id, account_id)}
    guest = players.get(guest_id)
    # A bot's times must not reach the boards as a person's.
    if guest is None or guest["account"] or guest["banned"] or guest["bot"] != players[account_id]["bot"]:
        return
    # This also leaves out what another login of the same guest has moved meanwhile.
    race_ids = await connection.fetchval(
        """SELECT array(SELECT race_id FROM seats WHERE player_id = $1 AND race_id = ANY($3) AND ghost IS NULL
                        EXCEPT SELECT race_id FROM seats WHERE player_id = $2 AND ghost IS NULL)""",
        guest_id,
        account_id,
        race_ids,
    )
    staying = set(chain(*await steps.run(BEFORE_JOINING, connection, Joining(guest_id, account_id, race_ids))))
    joining = Joining(guest_id, account_id, [race_id for race_id in race_ids if race_id not in staying])
    await connection.execute(_MOVE, *joining)
    await steps.run(JOINING, connection, joining)
