"""A series of events, and the table of each of its seasons. A season is a calendar year."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from datetime import datetime
from typing import Final
from zoneinfo import ZoneInfo

import asyncpg

from impatience_protocol.clubs import Edition, SeasonRow, Series
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Pool
from ...base.ids import no_such
from ...players.store import read_players
from ...races.secrecy import is_event_held_from
from ..documents.public import Documents
from .people import by_member
from .placings import MAY_READ, refresh_placings

# Whoever has the link of a wholly private series may see it all, as with a private tournament.
_EDITIONS: Final = f"""
SELECT t.id, t.terms->>'name' AS name, coalesce(t.terms->>'time_zone', 'UTC') AS time_zone, bracket.id AS bracket_id,
       coalesce(t.started_at, (t.terms->>'starts_at')::timestamptz) AS at,
       CASE WHEN bracket.status <> 'over' OR {is_event_held_from("$2", "coalesce(bracket.id, t.id)")} THEN 'running'
            ELSE t.status END AS status
FROM tournaments t LEFT JOIN tournaments bracket ON bracket.id = t.next_id AND NOT bracket.cancelled
WHERE t.series_id = $1 AND t.previous_id IS NULL AND NOT t.cancelled
  AND ({MAY_READ} OR NOT EXISTS (SELECT FROM tournaments WHERE series_id = $1 AND listed))
ORDER BY at DESC, t.created_at DESC
"""


async def read_series(
    pool: Pool, documents: Documents, series_id: str, reader_id: str | None, season: int | None, now: datetime
) -> Series:
    """The season's events, and those still to be played. The default season is the last that has a result."""
    if not (rows := await pool.fetch(_EDITIONS, series_id, reader_id)):
        raise no_such("series", series_id)
    years = {
        row["id"]: row["at"].astimezone(ZoneInfo(row["time_zone"])).year for row in rows if row["status"] == "over"
    }
    seasons = sorted(set(years.values()), reverse=True) or [now.year]
    season = season or seasons[0]
    shown = [row for row in rows if years.get(row["id"], season) == season]
    results = await _results(pool, documents, [row for row in shown if row["id"] in years])
    results = await by_member(pool, results, [row["id"] for row in rows])
    table = season_table(list(results.values()))

    def edition(row: asyncpg.Record) -> Edition:
        winners = [player for player, place in results.get(row["id"], {}).items() if place == 1]
        return Edition(row["id"], row["name"], TournamentStatus(row["status"]), row["at"], winners)

    players = await read_players(pool, [row.player for row in table])
    return Series(series_id, rows[0]["name"], season, seasons, [edition(row) for row in shown], table, players)


def season_table(results: list[dict[str, int]]) -> list[SeasonRow]:
    """An event gives a point for playing, and one for each player placed below. Events won break ties."""
    points: Counter[str] = Counter()
    for places in results:
        ordered = sorted(places.values())
        points.update({player: 1 + len(ordered) - bisect_right(ordered, place) for player, place in places.items()})
    played = Counter(player for places in results for player in places)
    wins = Counter(player for places in results for player, place in places.items() if place == 1)
    places = _places({player: (-points[player], -wins[player]) for player in sorted(points)})
    return [SeasonRow(player, place, points[player], played[player], wins[player]) for player, place in places.items()]


async def _results(pool: Pool, documents: Documents, editions: list[asyncpg.Record]) -> dict[str, dict[str, int]]:
    """Each event's places. Those who played in the bracket of its cut come first, in the bracket's order."""
    ids = [each[column] for each in editions for column in ("id", "bracket_id")]
    await refresh_placings(pool, documents, ids)
    rows = await pool.fetch(
        """SELECT tournament_id, player_id, place FROM placings JOIN players ON id = player_id
           WHERE tournament_id = ANY($1) AND NOT banned""",
        ids,
    )
    placed: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for tournament_id, player_id, place in rows:
        placed[tournament_id][player_id] = place
    return {
        each["id"]: _places(
            {player: (1, place) for player, place in placed[each["id"]].items()}
            | {player: (0, place) for player, place in placed[each["bracket_id"]].items()}
        )
        for each in editions
    }


def _places(ranks: dict[str, tuple[int, int]]) -> dict[str, int]:
    """The lowest rank comes first, and equals share a place."""
    ordered = sorted(ranks.values())
    return {player: bisect_left(ordered, ranks[player]) + 1 for player in sorted(ranks, key=ranks.__getitem__)}
