"""Reading players' open matches."""

from collections import defaultdict
from datetime import datetime
from typing import Final

import msgspec

from impatience_engine import tournaments as engine
from impatience_protocol.tournaments import OpenMatch

from ...base.database import Pool
from ...base.slices import paced
from ...players.store import read_players
from ..record import COLUMNS, IS_LEAGUE, STAGES, TournamentRecord, from_row

_RUNNING: Final = f"status = 'running' AND {IS_LEAGUE}"
_OPEN: Final = f"""
SELECT {COLUMNS}, array(
    SELECT state::text FROM tournament_matches WHERE tournament_id = tournaments.id
    AND state->>'status' = 'running' AND ($2::text[] IS NULL OR (state->'players')::jsonb ?| $2)
) AS open_matches FROM {STAGES} WHERE id = ANY(array(
    SELECT id FROM tournaments WHERE {_RUNNING} AND coalesce(previous_id, id) = ANY($1)
    UNION ALL
    SELECT id FROM tournaments WHERE {_RUNNING}
    AND EXISTS (SELECT FROM entrants WHERE tournament_id = id AND player_id = ANY($2))))
"""
# A run changes the checksum, and not always the version.
OPEN_MATCH_STAMPS: Final = f"""
SELECT player_id, sum(version + checksum) FROM entrants JOIN tournaments ON id = tournament_id
WHERE player_id = ANY($1) AND {_RUNNING} GROUP BY player_id
"""


async def _open_matches(
    pool: Pool, *, event_ids: list[str] | None = None, player_ids: list[str] | None = None
) -> list[tuple[TournamentRecord, engine.Match]]:
    """The open matches of these events, or else of these players, each with its league."""
    return [
        (league, msgspec.json.decode(state, type=engine.Match))
        async for row in paced(await pool.fetch(_OPEN, event_ids, player_ids))
        for league in [from_row(row)]
        async for state in paced(row["open_matches"])
    ]


async def due_times_in(pool: Pool, event_ids: list[str]) -> list[tuple[datetime, str]]:
    """The minutes in which these events' open matches close, each with its event's id, the soonest first."""
    return sorted(
        {
            (league.due_at(match).replace(second=0, microsecond=0), league.first_stage_id)
            async for league, match in paced(await _open_matches(pool, event_ids=event_ids))
        }
    )


async def open_matches_of(pool: Pool, player_ids: list[str]) -> dict[str, list[OpenMatch]]:
    """Each player's, the soonest due first. Nobody has two in one league."""
    matches = await _open_matches(pool, player_ids=player_ids)
    found: dict[str, list[OpenMatch]] = defaultdict(list)
    players = (
        await read_players(pool, [each for _, match in matches for each in match.players if each]) if matches else {}
    )
    async for league, match in paced(sorted(matches, key=lambda each: each[0].due_at(each[1]))):
        for player, rival in (match.players, match.players[::-1]):
            assert player
            assert rival
            number, leg = engine.next_leg(match, player) or (None, None)
            found[player].append(
                OpenMatch(
                    tournament=league.id,
                    name=league.terms.name,
                    variant=league.terms.variant,
                    paused=league.paused,
                    match=str(match.id),
                    rival=players[rival],
                    due_at=league.due_at(match),
                    best_of=league.terms.best_of,
                    deal=number,
                    race=leg.runs[match.players.index(player)] if leg else None,
                )
            )
    return {player_id: found[player_id] for player_id in player_ids}
