"""The log of what moderators and the operator have done, and the bans in it that are still in force."""

from typing import Final

from msgspec.structs import replace

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Ban, Bans, ModerationEntry, ModerationLog

from ..base.database import Connection, Pool
from ..players.store import read_players

_ROWS_A_PAGE: Final = 100
NEWEST: Final = 2**63 - 1
"""Every entry comes before this one."""

_NAME_OF: Final = "(SELECT name FROM players WHERE id = {} AND NOT erased)"
_LOG: Final = f"""
INSERT INTO moderation_log (moderator_id, act, player_id, case_id, detail, tournament_id, moderator_name, player_name)
VALUES ($1, $2, $3, $4, $5, $6, {_NAME_OF.format("$1")}, {_NAME_OF.format("$3")})
"""
_PAGE: Final = f"SELECT * FROM moderation_log WHERE id < $1 {{}} ORDER BY id DESC LIMIT {_ROWS_A_PAGE + 1}"
_BANS: Final = f"""
SELECT entry.* FROM moderation_log entry JOIN players ON players.id = player_id
WHERE act = 'ban' AND banned AND entry.id < $1 AND NOT EXISTS (
    SELECT FROM moderation_log WHERE player_id = entry.player_id AND act = 'ban' AND id > entry.id)
ORDER BY entry.id DESC LIMIT {_ROWS_A_PAGE + 1}
"""


async def log_act(
    connection: Connection,
    moderator_id: str | None,
    act: str,
    player_id: str,
    case_id: int | None = None,
    detail: str = "",
    tournament_id: str | None = None,
) -> None:
    """Call this after the act, since it records the names that both players then have."""
    await connection.execute(_LOG, moderator_id, act, player_id, case_id, detail, tournament_id)


async def anonymise_log(connection: Connection, player_ids: list[str]) -> None:
    """Takes out the names that players who are being erased have had, and those of their tournaments."""
    await connection.execute(
        """UPDATE moderation_log SET player_name = NULL, detail = CASE WHEN act = 'refund' THEN detail ELSE '' END
           WHERE player_id = ANY($1)""",
        player_ids,
    )
    await connection.execute("UPDATE moderation_log SET moderator_name = NULL WHERE moderator_id = ANY($1)", player_ids)


async def read_log(pool: Pool, before: int = NEWEST, player_id: str | None = None) -> ModerationLog:
    """Returns a page of the acts, newest first: all of them, or those done to one player."""
    if player_id:
        rows = await pool.fetch(_PAGE.format("AND player_id = $2"), before, player_id)
    else:
        rows = await pool.fetch(_PAGE.format(""), before)
    players = await read_players(pool, [row[column] for row in rows for column in ("player_id", "moderator_id")])
    entries = [
        ModerationEntry(
            row["at"],
            _as_named(players.get(row["moderator_id"]), row["moderator_name"]),
            row["act"],
            _as_named(players.get(row["player_id"]), row["player_name"]),
            row["detail"],
            row["tournament_id"],
        )
        for row in rows[:_ROWS_A_PAGE]
    ]
    return ModerationLog(entries, _next([row["id"] for row in rows]))


async def read_bans(pool: Pool, before: int) -> Bans:
    """Returns a page of the bans in force, newest first. A bot that was banned with its owner isn't listed."""
    rows = await pool.fetch(_BANS, before)
    players = await read_players(pool, [row[column] for row in rows for column in ("player_id", "moderator_id")])
    bans = [
        Ban(players[row["player_id"]], row["at"], players.get(row["moderator_id"]), row["detail"])
        for row in rows[:_ROWS_A_PAGE]
    ]
    return Bans(bans, _next([row["id"] for row in rows]))


def _as_named(player: Player | None, name: str | None) -> Player | None:
    return player if player is None or name is None else replace(player, name=name)


def _next(ids: list[int]) -> str | None:
    return str(ids[_ROWS_A_PAGE - 1]) if len(ids) > _ROWS_A_PAGE else None
