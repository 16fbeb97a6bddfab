"""An event's overlay and its projector view. Nobody can act on them, so other sites may frame them."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..api import node_of, path_id
from .rendering import allow_framing, page


async def event_screen(request: Request) -> Response:
    """The page says nothing of the play, since only its script knows whether it has a key, and so is delayed."""
    tournament = await node_of(request).tournaments.read(path_id(request, "tournament"))
    name = "event_overlay" if request.scope["path"].endswith("/overlay") else "projector"
    return allow_framing(page(request, name, None, {"id": tournament.id, "name": tournament.name}))


ROUTES = [
    Route("/tournament/{tournament}/overlay", event_screen),
    Route("/tournament/{tournament}/projector", event_screen),
]
