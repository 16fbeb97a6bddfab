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
from ..record import COLUMNS, IS_LEAGUE, STAGES, from_row

_RUNNING: Final = f"status = 'running' AND {IS_LEAGUE}"
_OPEN_IN: Final = f"""
SELECT {COLUMNS}, array(
    SELECT state::text FROM tournament_matches WHERE tournament_id = tournaments.id AND state->>'status' = 'running'
) AS open_matches FROM {STAGES} WHERE id = ANY(array(
    SELECT id FROM tournaments WHERE {_RUNNING} AND coalesce(previous_id, id) = ANY($1)))
"""
_LEAGUES: Final = f"""
SELECT {COLUMNS}, array(
    SELECT state::text FROM tournament_matches WHERE tournament_id = tournaments.id
    AND state->>'status' = 'running' AND (state->'players')::jsonb ?| $1
) AS open_matches FROM {STAGES} WHERE id = ANY(array(
    SELECT id FROM tournaments WHERE {_RUNNING}
    AND EXISTS (SELECT FROM entrants WHERE tournament_id = id AND player_id = ANY($1))))
"""
OPEN_MATCH_STAMPS: Final = f"""
SELECT player_id, sum(version) FROM entrants JOIN tournaments ON id = tournament_id
WHERE player_id = ANY($1) AND {_RUNNING} GROUP BY player_id
"""


async def due_times_in(pool: Pool, event_ids: list[str]) -> list[tuple[datetime, str]]:
    """The minutes in which these events' open matches close, each with its event's id, the soonest first."""
    return sorted(
        {
            (league.due_at(match).replace(second=0, microsecond=0), league.first_stage_id)
            for row in await pool.fetch(_OPEN_IN, event_ids)
            for league in [from_row(row)]
            async for state in paced(row["open_matches"])
            for match in [msgspec.json.decode(state, type=engine.Match)]
        }
    )


async def open_matches_of(pool: Pool, player_ids: list[str]) -> dict[str, list[OpenMatch]]:
    """Each player's, the soonest due first. Nobody has two in one league."""
    matches = [
        (league, msgspec.json.decode(state, type=engine.Match))
        async for row in paced(await pool.fetch(_LEAGUES, player_ids))
        for league in [from_row(row)]
        for state in row["open_matches"]
    ]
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
