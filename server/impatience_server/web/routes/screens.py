"""Routes for an event's overlay and its projector view."""

from typing import Final

from starlette.requests import Request

from impatience_protocol.documents import Player
from impatience_protocol.screens import Feature, Screen
from impatience_protocol.tournaments import Tournament

from ...base.choices import read_choice
from ...node import Node
from ...tournaments.documents.screens import read_screen
from ...tournaments.organising import acts
from ..routing import Parameter, Routes

routes = Routes("tournaments")

_AUDIENCES: Final = ("public", "commentators")


@routes.get(
    "/api/tournaments/{tournament}/screen",
    parameters={"audience": Parameter("Whose time to keep", {"type": "string", "enum": list(_AUDIENCES)})},
)
async def show_screen(node: Node, request: Request, tournament_id: str) -> Screen:
    """Get what a screen shows of a tournament, at its spectators' time."""
    audience = read_choice("audience", request.query_params.get("audience", "public"), _AUDIENCES)
    return await read_screen(node.pool, node.tournaments, tournament_id, audience == "commentators", node.clock.now())


@routes.put("/api/tournaments/{tournament}/featured", refusals=(409,))
async def feature_match(node: Node, caller: Player, body: Feature, tournament_id: str) -> Tournament:
    """Organiser: pick the match that the overlay follows, or with none, let it choose."""
    node.throttle.admit_act(caller.id)
    async with node.director.changing(tournament_id) as change:
        acts.require_organiser(change.tournament, caller.id)
        await acts.feature(change, body.match)
    return await node.tournaments.read(tournament_id)
