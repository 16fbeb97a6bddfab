"""What the server holds about a player, for that player."""

from typing import Final

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Me, OwnBot

from ..base.database import Pool
from .memos import memos_of
from .store import PLAYER
from .tokens import list_tokens

_EXPORT: Final = """
SELECT json_build_object(
    'player', (SELECT row_to_json(p) FROM (
        SELECT id, name, bot, account, moderator, created_at, signed_up_at FROM players WHERE id = $1) p),
    'logins', (SELECT coalesce(json_agg(t), '[]') FROM (SELECT created_at, used_at FROM tokens WHERE player_id = $1) t),
    'ratings', (SELECT coalesce(json_agg(r), '[]') FROM (
        SELECT variant, mu, sigma, races FROM ratings WHERE player_id = $1) r),
    'refunds', (SELECT coalesce(json_agg(r), '[]') FROM (
        SELECT race_id AS race, points FROM refunds JOIN seats ON seats.id = seat_id WHERE player_id = $1) r),
    'inbox', (SELECT coalesce(json_agg(m), '[]') FROM (
        SELECT at, kind, subject, body, is_read FROM inbox WHERE player_id = $1 ORDER BY id) m),
    'bots', (SELECT coalesce(json_agg(b), '[]') FROM (SELECT id, name, created_at FROM players WHERE owner_id = $1) b),
    'preferences', coalesce((SELECT chosen FROM preferences WHERE player_id = $1), '{}'),
    'blocked', array(SELECT blocked_id FROM blocks WHERE player_id = $1),
    'follows', array(SELECT followed_id FROM follows WHERE player_id = $1),
    'challenges', (SELECT coalesce(json_agg(c), '[]') FROM (
        SELECT sender_id AS "from", recipient_id AS "to", variant, rated, created_at, race_id AS race
        FROM challenges WHERE sender_id = $1 OR recipient_id = $1) c),
    'last_visit', (SELECT seen_at FROM visits WHERE player_id = $1),
    'tournaments_entered', array(SELECT tournament_id FROM entrants WHERE player_id = $1),
    'tournaments_organised', array(SELECT id FROM tournaments WHERE organiser_id = $1),
    'tournaments_co_organised', array(SELECT tournament_id FROM co_organisers WHERE player_id = $1),
    'invitations', (SELECT coalesce(json_agg(i), '[]') FROM (
        SELECT tournament_id AS tournament, name FROM invitations WHERE player_id = $1) i),
    'keys', (SELECT coalesce(json_agg(k), '[]') FROM (
        SELECT id, race_id AS race, tournament_id AS tournament, created_at FROM watch_keys WHERE maker_id = $1) k),
    'reports', (SELECT coalesce(json_agg(c), '[]') FROM (
        SELECT player_id AS player, race_id AS race, note, opened_at FROM cases WHERE reporter_id = $1) c),
    'duels', (SELECT coalesce(json_agg(d), '[]') FROM (
        SELECT CASE WHEN player_id = $1 THEN run_id ELSE answer_id END AS race, variant, rated, status,
               CASE WHEN status = 'over' THEN answer_id END AS result
        FROM duels WHERE $1 IN (player_id, answerer_id)
        ORDER BY CASE WHEN player_id = $1 THEN asked_at ELSE answered_at END) d),
    'races', (SELECT coalesce(json_agg(s), '[]') FROM (
        SELECT race_id AS id, variant, started_at, rated, seats.status, place, peak, time_ms, n AS moves, score, hints,
               undos, rating, '/api/races/' || race_id || '/replay' AS replay
        FROM seats JOIN races ON races.id = race_id
        WHERE player_id = $1 AND place IS NOT NULL AND (ghost IS NULL OR ghost @> '{"is_rival": true}')
        ORDER BY seats.id) s)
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
