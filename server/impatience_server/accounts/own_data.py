"""What the server holds about a player, for that player."""

from typing import Final

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Me, OwnBot

from ..database import Pool
from ..players.store import PLAYER
from ..players.tokens import list_tokens

_EXPORT: Final = """
SELECT json_build_object(
    'player', (SELECT row_to_json(p) FROM (
        SELECT id, name, bot, account, moderator, created_at FROM players WHERE id = $1) p),
    'logins', (SELECT coalesce(json_agg(t), '[]') FROM (SELECT created_at, used_at FROM tokens WHERE player_id = $1) t),
    'ratings', (SELECT coalesce(json_agg(r), '[]') FROM (
        SELECT variant, mu, sigma, races FROM ratings WHERE player_id = $1) r),
    'bots', (SELECT coalesce(json_agg(b), '[]') FROM (SELECT id, name, created_at FROM players WHERE owner_id = $1) b),
    'blocked', array(SELECT blocked_id FROM blocks WHERE player_id = $1),
    'tournaments_entered', array(SELECT tournament_id FROM entrants WHERE player_id = $1),
    'tournaments_organised', array(SELECT id FROM tournaments WHERE organiser_id = $1),
    'reports', (SELECT coalesce(json_agg(c), '[]') FROM (
        SELECT player_id AS player, race_id AS race, note, opened_at FROM cases WHERE reporter_id = $1) c),
    'races', (SELECT coalesce(json_agg(s), '[]') FROM (
        SELECT race_id AS id, variant, started_at, rated, seats.status, place, peak, time_ms, n AS moves, score, hints,
               undos, rating, '/api/races/' || race_id || '/replay' AS replay
        FROM seats JOIN races ON races.id = race_id
        WHERE player_id = $1 AND place IS NOT NULL AND ghost IS NULL ORDER BY seats.id) s)
)
"""


async def export_of(pool: Pool, player_id: str) -> str:
    document: str = await pool.fetchval(_EXPORT, player_id)
    return document


async def describe_me(pool: Pool, player: Player) -> Me:
    bots = await pool.fetch(f"SELECT {PLAYER} FROM players WHERE owner_id = $1 ORDER BY created_at", player.id)
    blocked = await pool.fetch(
        f"SELECT {PLAYER} FROM blocks JOIN players ON id = blocked_id WHERE player_id = $1 ORDER BY name", player.id
    )
    return Me(
        player,
        moderator=await pool.fetchval("SELECT moderator FROM players WHERE id = $1", player.id),
        bots=[OwnBot(Player(*bot), await list_tokens(pool, bot["id"])) for bot in bots],
        blocked=[Player(*row) for row in blocked],
    )
