"""Who may reach whom. Every way of meeting asks here, except a tournament's pairing, which its entrants agreed to."""

from typing import Final

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal

_HAS_TOKEN: Final = "(NOT banned AND (account OR EXISTS (SELECT FROM tokens WHERE player_id = players.id AND {})))"
CAN_COME_BACK: Final = _HAS_TOKEN.format("true")
"""SQL for whether anyone can still be this row of `players`."""
_IS_AROUND: Final = _HAS_TOKEN.format("NOT is_set_aside")


def blocked_by(player: str) -> str:
    """SQL for the ids of those whom this player has blocked, and of those players' bots."""
    return f"""SELECT kin.id FROM blocks JOIN players kin ON kin.id = blocked_id OR kin.owner_id = blocked_id
               WHERE blocks.player_id = {player}"""


def has_blocked(player: str, other: str) -> str:
    """SQL for whether `other` is among `blocked_by(player)`, which reads less."""
    return f"""EXISTS (SELECT FROM blocks WHERE blocks.player_id = {player}
                       AND blocked_id IN ({other}, (SELECT owner_id FROM players owned WHERE owned.id = {other})))"""


def is_blocked(one: str, other: str) -> str:
    """SQL for whether a block, either way, keeps two players apart."""
    return f"({has_blocked(one, other)} OR {has_blocked(other, one)})"


async def blocked_among(database: Pool | Connection, player_id: str, other_ids: list[str]) -> set[str]:
    statement = f"SELECT other FROM unnest($2::text[]) other WHERE {is_blocked('$1', 'other')}"
    return {other_id for (other_id,) in await database.fetch(statement, player_id, other_ids)}


async def kept_from(pool: Pool, player_ids: list[str]) -> list[tuple[str, str]]:
    """Returns each of these players with everyone whom a block, either way, keeps from them."""
    statement = f"""
        SELECT one.id, other FROM players one, LATERAL (
            {blocked_by("one.id")} UNION SELECT player_id FROM blocks WHERE blocked_id IN (one.id, one.owner_id)
        ) kept (other) WHERE one.id = ANY($1)"""
    return [(one, other) for one, other in await pool.fetch(statement, player_ids)]


async def require_approachable(connection: Connection, player_id: str, other_id: str) -> None:
    if player_id == other_id:
        raise Refusal(Code.MALFORMED, "expected another player, but that is you")
    statement = f"SELECT level IS NULL AND {_IS_AROUND} AND NOT {is_blocked('$1', '$2')} FROM players WHERE id = $2"
    if not await connection.fetchval(statement, player_id, other_id):
        raise unapproachable()


def unapproachable() -> Refusal:
    """It doesn't say whether a block is the cause."""
    return Refusal(Code.UNAPPROACHABLE, "you can't race or follow that player: choose another")
