"""Routes that stream replays in bulk."""

from typing import Final

from starlette.requests import Request

from impatience_engine.replay import Replay
from impatience_protocol.documents import Player

from ...base.ids import read_id
from ...node import Node
from ...races import bulk
from ...tournaments.record import read_version
from ..api import Reply
from ..routing import Parameter, Routes
from ..streaming import JSON_LINES, Lines

routes = Routes("replays")

_RESUMING: Final = {"after": Parameter("The `race` of the last replay that was read", {"type": "string"})}


@routes.get("/api/players/{player}/replays", parameters=_RESUMING, only_media_type=JSON_LINES)
async def stream_player_replays(node: Node, request: Request, reader: Player | None, player_id: str) -> Reply[Replay]:
    """Stream a player's replays as JSON Lines, oldest first."""
    player = await node.players.by_id(player_id)
    is_own = reader is not None and reader.id == player.id
    return await _stream(node, request, bulk.of_player(player.id, with_unlisted=is_own))


@routes.get("/api/tournaments/{tournament}/replays", parameters=_RESUMING, only_media_type=JSON_LINES)
async def stream_tournament_replays(node: Node, request: Request, tournament_id: str) -> Reply[Replay]:
    """Stream a tournament's replays as JSON Lines, oldest first."""
    await read_version(node.pool, tournament_id)  # This refuses an unknown tournament.
    return await _stream(node, request, bulk.of_tournament(tournament_id))


async def _stream(node: Node, request: Request, races: bulk.Collection) -> Reply[Replay]:
    typed = request.query_params.get("after", "").strip()
    after = read_id(typed, "race") if typed else None
    if after:
        await node.bulk_replays.require_member(races, after)
    return Lines(node.bulk_replays.lines(races, after))
