"""One row of a season for each member, whichever players they have entered as."""

from collections.abc import Container
from typing import Final

import asyncpg

from ...base.slices import paced
from ..entering.pasted_names import name_key

ENTRIES: Final = """members WHERE EXISTS (
    SELECT FROM entrants WHERE (tournament_id, player_id) = (members.tournament_id, members.player_id))"""
"""SQL for the names under which players are entered. A condition may follow, after `AND`."""
NAMES: Final = f"""
SELECT player_id, name, string_agg(tournament_id, ' ') FROM {ENTRIES} AND tournament_id = ANY($1)
GROUP BY player_id, name ORDER BY max(at)
"""
"""SQL for each name that a player has used in these events, and where. The latest come last."""


async def by_member(
    results: dict[str, dict[str, int]], names: list[asyncpg.Record], accounts: Container[str]
) -> dict[str, dict[str, int]]:
    """The same places, with each member's under one id: their account's, or else that of their latest guest.

    Each event's places must come in order.
    """
    names = sorted(names, key=lambda row: row[0] in accounts)
    used = [(player_id, name_key(name), events) async for player_id, name, events in paced(names)]
    usual_name = {player_id: name for player_id, name, _ in used}
    # A browser that two members have shared stands for the later one only.
    shown_as = {name: player_id for player_id, name, _ in used if usual_name[player_id] == name}
    usual_id = {player_id: shown_as[name] for player_id, name in usual_name.items()}
    id_in = {
        (event_id, player_id): shown_as.get(name, player_id)
        for player_id, name, events in used
        if name != usual_name[player_id]
        for event_id in events.split()
    }
    merged: dict[str, dict[str, int]] = {}
    async for event_id, places in paced(results.items()):
        own = merged[event_id] = {}
        for player_id, place in places.items():
            own.setdefault(id_in.get((event_id, player_id)) or usual_id.get(player_id, player_id), place)
    return merged
