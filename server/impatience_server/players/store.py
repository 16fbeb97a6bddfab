"""Players and their tokens in Postgres."""

from typing import Final

from impatience_protocol.documents import Credentials, Player

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.ids import new_id, no_such
from ..base.limits import UNUSED_TOKEN_LIFE
from .names import name_imposed
from .revocations import Reason
from .tokens import hashed, new_token

PLAYER: Final = "players.id, name, bot, level, account, erased AS is_deleted"
"""The columns of a `Player`."""
PLAYER_STAMPS: Final = "SELECT id, name || account FROM players WHERE id = ANY($1)"
_MAY_BE_RENAMED: Final = "NOT (account OR is_name_imposed OR erased)"
_BY_TOKEN: Final = f"""
SELECT is_set_aside OR used_at < now() - interval '1 day', {PLAYER}
FROM tokens JOIN players ON id = player_id WHERE hash = $1
"""


class Players:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool

    async def add_guest(self, name: str, is_bot: bool, is_name_made_up: bool = False) -> Credentials:
        guest = Credentials(new_id(14), name, new_token())
        await self._pool.execute(
            """WITH guest AS (INSERT INTO players (id, name, bot, is_name_made_up) VALUES ($1, $2, $3, $5))
               INSERT INTO tokens (hash, player_id) VALUES ($4, $1)""",
            guest.id,
            name,
            is_bot,
            hashed(guest.token),
            is_name_made_up,
        )
        return guest

    async def rename(self, player_id: str, name: str) -> None:
        renaming = f"UPDATE players SET name = $2, is_name_made_up = false WHERE id = $1 AND {_MAY_BE_RENAMED}"
        if await self._pool.fetchval(f"{renaming} RETURNING true", player_id, name):
            return
        if (await self.by_id(player_id)).account:
            raise Refusal(Code.HAS_ACCOUNT, "an account keeps its name")
        raise name_imposed()

    async def replace_made_up_name(self, player_id: str, name: str) -> bool:
        """Returns False, and changes nothing, if anyone has chosen the player's name."""
        renaming = f"UPDATE players SET name = $2 WHERE id = $1 AND is_name_made_up AND {_MAY_BE_RENAMED}"
        return bool(await self._pool.fetchval(f"{renaming} RETURNING true", player_id, name))

    async def by_id(self, player_id: str) -> Player:
        row = await self._pool.fetchrow(f"SELECT {PLAYER} FROM players WHERE id = $1", player_id)
        if row is None:
            raise no_such("player", player_id)
        return Player(*row)

    async def house_bots(self) -> list[Player]:
        return await read_house_bots(self._pool)

    async def by_token(self, token: str) -> Player | None:
        row = await self._pool.fetchrow(_BY_TOKEN, hashed(token))
        if row and row[0] and not self._pool.is_read_only:
            using = "UPDATE tokens SET used_at = now(), is_set_aside = false WHERE hash = $1"
            await self._pool.execute(using, hashed(token))
        return Player(*row[1:]) if row else None

    async def expire_guests(self) -> None:
        """Deletes unused tokens, and their guests too unless a race, a tournament, a case or the log names them.

        A league's players and its maker keep theirs until it is over.
        """
        await self._pool.execute(
            """WITH expired AS (
                   DELETE FROM tokens WHERE hash IN (
                       SELECT hash FROM tokens WHERE used_at < now() - $1::interval AND player_id NOT IN (
                           SELECT unnest(organiser_id || array(SELECT player_id FROM entrants WHERE tournament_id = id))
                           FROM tournaments WHERE status <> 'over' AND terms->>'window_s' IS NOT NULL
                       ) LIMIT 5000 FOR UPDATE SKIP LOCKED
                   ) RETURNING player_id
               )
               DELETE FROM players USING expired
               WHERE id = player_id AND level IS NULL AND NOT account
                 AND NOT EXISTS (SELECT FROM moderation_log WHERE moderator_id = players.id)
                 AND NOT EXISTS (SELECT FROM moderation_log WHERE moderation_log.player_id = players.id)
                 AND NOT EXISTS (SELECT FROM cases WHERE cases.player_id = players.id)
                 AND NOT EXISTS (SELECT FROM cases WHERE reporter_id = players.id)
                 AND NOT EXISTS (SELECT FROM seats WHERE seats.player_id = players.id)
                 AND NOT EXISTS (SELECT FROM entrants WHERE entrants.player_id = players.id)
                 AND NOT EXISTS (SELECT FROM tournaments WHERE organiser_id = players.id)""",
            UNUSED_TOKEN_LIFE,
        )


async def banned_holder(database: Pool | Connection, token_hash: bytes) -> Player | None:
    """The player whose token this was until a ban that still holds. They can download their data, and delete it."""
    row = await database.fetchrow(
        f"""SELECT {PLAYER} FROM revocations JOIN players ON id = player_id
            WHERE hash = $1 AND reason = '{Reason.BANNED}' AND banned AND NOT erased""",
        token_hash,
    )
    return Player(*row) if row else None


async def read_house_bots(database: Pool | Connection) -> list[Player]:
    rows = await database.fetch(f"SELECT {PLAYER} FROM players WHERE level IS NOT NULL ORDER BY id")
    return [Player(*row) for row in rows]


async def read_players(database: Pool | Connection, player_ids: list[str]) -> dict[str, Player]:
    rows = await database.fetch(f"SELECT {PLAYER} FROM players WHERE id = ANY($1)", player_ids)
    return {row["id"]: Player(*row) for row in rows}
