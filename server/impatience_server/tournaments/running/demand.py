"""How many proved deals the unfinished tournaments are likely to need."""

from collections import defaultdict
from math import ceil
from typing import Final

from impatience_engine.tournaments import FORMATS
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Connection

_UNFINISHED: Final = """
SELECT terms->>'variant', terms->>'deal', terms->>'format', (terms->>'best_of')::int, status,
       (SELECT count(*) FROM entrants WHERE tournament_id = tournaments.id)
FROM tournaments WHERE status <> 'over' AND terms->>'deal' <> 'any'
"""


async def deals_wanted(database: Connection) -> dict[tuple[str, str], int]:
    """The counts by variant and kind of deal. An open event wants all its deals, and a running one a round's worth."""
    wanted: defaultdict[tuple[str, str], float] = defaultdict(float)
    for variant, kind, format_name, best_of, status, entrants in await database.fetch(_UNFINISHED):
        event_format = FORMATS[format_name]
        a_round = 1 if event_format.traits.has_heats else entrants / 2
        matches = a_round if status == TournamentStatus.RUNNING else event_format.expected_matches(entrants)
        wanted[variant, kind] += matches * best_of
    return {key: ceil(count) for key, count in wanted.items()}
