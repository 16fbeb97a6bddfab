"""What has happened to a player since their last visit to the home page."""

from datetime import datetime, timedelta
from typing import Final, NamedTuple

from impatience_protocol.documents import Player

from ..base.database import Connection, Pool
from ..players.reach import is_blocked
from ..players.store import PLAYER

_NEW_VISIT_AFTER: Final = timedelta(minutes=30)
_MOST_OF_A_KIND: Final = 3

# A newcomer's visit isn't noted, so their last race stands in for it.
_VISIT: Final = """
INSERT INTO visits SELECT id, $2, (
    SELECT started_at FROM races WHERE started_at < $3 AND id = (
        SELECT race_id FROM seats WHERE player_id = $1 AND ghost IS NULL AND place IS NOT NULL ORDER BY id DESC LIMIT 1)
) FROM players WHERE id = $1 FOR KEY SHARE
ON CONFLICT (player_id) DO UPDATE SET seen_at = $2,
    seen_before = CASE WHEN visits.seen_at < $3 THEN visits.seen_at ELSE visits.seen_before END
RETURNING seen_before
"""
_SOURCES: Final = {
    "challenged": """SELECT sender_id, ends_at FROM challenges
                     WHERE recipient_id = $1 AND status = 'open' AND ends_at <= $3""",
    "followed": "SELECT player_id, since FROM follows WHERE followed_id = $1",
    **{
        kind: f"""SELECT rival.player_id, ended_at
                  FROM (SELECT * FROM seats WHERE player_id = $1 AND ghost IS NOT NULL ORDER BY id DESC LIMIT 100) own
                  JOIN races ON races.id = own.race_id JOIN seats rival ON rival.race_id = own.race_id
                  WHERE origin = 'ghost' AND rival.player_id <> $1 AND rival.place {outcome} own.place"""
        for kind, outcome in (("beat_ghost", "<"), ("lost_to_ghost", ">"))
    },
}
_HAPPENINGS: Final = " UNION ALL ".join(
    f"""(SELECT '{kind}', count(*) OVER (), {PLAYER} FROM ({source}) happened (other_id, at)
         JOIN players ON players.id = other_id WHERE at > $2 AND NOT banned AND NOT {is_blocked("$1", "players.id")}
         GROUP BY players.id ORDER BY max(at) DESC LIMIT {_MOST_OF_A_KIND})"""
    for kind, source in _SOURCES.items()
)
WELCOME_STAMPS: Final = """
SELECT id, md5(concat_ws(
    ' ',
    (SELECT string_agg(concat_ws(':', id, place, rating), ',') FROM (
        SELECT id, place, rating FROM seats WHERE player_id = asked.id ORDER BY id DESC LIMIT 3
    ) latest WHERE place IS NOT NULL),
    (SELECT count(*) FROM duels WHERE player_id = asked.id AND status = 'waiting'),
    EXISTS (SELECT FROM follows WHERE player_id = asked.id),
    (SELECT max(since) FROM follows WHERE followed_id = asked.id),
    (SELECT max(ends_at) FROM challenges WHERE recipient_id = asked.id AND status = 'open' AND ends_at <= now)
)) FROM unnest($1::text[]) asked (id), service_now() now
"""


class Happening(NamedTuple):
    """Something that other players did."""

    kind: str
    players: list[Player]
    """The latest few."""
    others: int


async def note_visit(pool: Pool, player_id: str, now: datetime) -> datetime | None:
    """Returns when the visit before this one ended, if there was one. A reload is part of the same visit."""
    if pool.is_read_only:
        return None
    seen_before: datetime | None = await pool.fetchval(_VISIT, player_id, now, now - _NEW_VISIT_AFTER)
    return seen_before


async def happenings_since(pool: Pool, player_id: str, since: datetime, now: datetime) -> list[Happening]:
    found: dict[tuple[str, int], list[Player]] = {}
    for kind, count, *player in await pool.fetch(_HAPPENINGS, player_id, since, now):
        found.setdefault((kind, count), []).append(Player(*player))
    return [Happening(kind, players, count - len(players)) for (kind, count), players in found.items()]


async def welcome_stamp(pool: Pool, player_id: str) -> str:
    """Returns a value that changes with the player's results, waiting runs, follows and missed challenges."""
    stamp: str = await pool.fetchval(WELCOME_STAMPS, [player_id], column=1)
    return stamp


async def forget_visits(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM visits WHERE player_id = ANY($1)", player_ids)
