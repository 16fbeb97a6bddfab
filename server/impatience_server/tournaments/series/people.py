"""One row of a season for each member, whichever players they have entered as."""

from typing import Final

from ...base.database import Pool
from ...base.slices import paced
from ..entering.pasted_names import name_key

_ENTRIES: Final = """
SELECT tournament_id, player_id, members.name FROM members JOIN players ON id = player_id
WHERE tournament_id = ANY($1) AND NOT banned AND EXISTS (
    SELECT FROM entrants WHERE (tournament_id, player_id) = (members.tournament_id, members.player_id))
ORDER BY account, at
"""


async def by_member(pool: Pool, results: dict[str, dict[str, int]], event_ids: list[str]) -> dict[str, dict[str, int]]:
    """The same places, with each member's under one id: their account's, or else that of their latest guest."""
    entered_as, usual_name, shown_as = {}, {}, {}
    async for event_id, player_id, name in paced(await pool.fetch(_ENTRIES, event_ids)):
        entered_as[event_id, player_id] = usual_name[player_id] = name_key(name)
    # A browser that two members have shared stands for the later one only.
    for (_, player_id), name in entered_as.items():
        if usual_name[player_id] == name:
            shown_as[name] = player_id
    merged: dict[str, dict[str, int]] = {}
    async for event_id, places in paced(results.items()):
        merged[event_id] = {}
        for player_id, place in sorted(places.items(), key=lambda pair: pair[1]):
            name = entered_as.get((event_id, player_id)) or usual_name.get(player_id, "")
            merged[event_id].setdefault(shown_as.get(name, player_id), place)
    return merged
