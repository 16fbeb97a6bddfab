"""What the server holds about a player, for that player."""

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Me, OwnBot

from ..base.database import Pool
from ..base.steps import Steps
from .memos import memos_of
from .store import PLAYER
from .tokens import list_tokens


async def export_of(pool: Pool, player_id: str, steps: Steps) -> str:
    parts = ", ".join(f"'{key}', ({query})" for holding in steps.holdings for key, query in holding.export.items())
    document: str = await pool.fetchval(f"SELECT json_build_object({parts})", player_id)
    return document


async def describe_me(pool: Pool, player: Player) -> Me:
    bots = await pool.fetch(f"SELECT {PLAYER} FROM players WHERE owner_id = $1 ORDER BY created_at", player.id)
    blocked = await pool.fetch(
        f"SELECT {PLAYER} FROM blocks JOIN players ON id = blocked_id WHERE player_id = $1 ORDER BY name", player.id
    )
    [(is_moderator, has_recovery_code, is_name_imposed)] = await pool.fetch(
        "SELECT moderator, recovery_hash IS NOT NULL, is_name_imposed FROM players WHERE id = $1", player.id
    )
    return Me(
        player,
        moderator=is_moderator,
        bots=[OwnBot(Player(*bot), await list_tokens(pool, bot["id"])) for bot in bots],
        blocked=[Player(*row) for row in blocked],
        has_recovery_code=has_recovery_code,
        is_name_imposed=is_name_imposed,
        memos=await memos_of(pool, player.id),
    )
