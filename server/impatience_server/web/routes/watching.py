"""Routes for spectators. The race itself is told over its socket."""

from typing import Final

from starlette.requests import Request

from impatience_protocol.documents import DelayedClock, Programme

from ...node import Node
from ...races.delay import delayed_clock
from ...races.rows import read_race
from ...spectating.tv import programme
from ..api import Reply
from ..routing import Routes
from ..shared_replies import SharedReply

routes = Routes("races")

_PROGRAMME: Final = SharedReply(programme)


@routes.get("/api/tv")
async def show_programme(request: Request) -> Reply[Programme]:
    """List the best races that are on, and the closest recent finishes."""
    return await _PROGRAMME.to(request)


@routes.get("/api/races/{race}/clock")
async def show_delayed_clock(node: Node, race_id: str) -> DelayedClock:
    """Get the moment of a race that its spectators have reached."""
    return delayed_clock(await read_race(node.pool, race_id))
