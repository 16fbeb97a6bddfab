"""Routes for spectators. The race itself is told over its socket."""

from impatience_protocol.documents import DelayedClock, Programme

from ...node import Node
from ...races.delay import delayed_clock
from ...races.rows import read_race
from ...spectating.tv import programme
from ..routing import Routes

routes = Routes("races")


@routes.get("/api/tv")
async def show_programme(node: Node) -> Programme:
    """List the best races that are on, and the closest recent finishes."""
    return await node.readings.of(programme)


@routes.get("/api/races/{race}/clock")
async def show_delayed_clock(node: Node, race_id: str) -> DelayedClock:
    """Get the moment of a race that its spectators have reached."""
    return delayed_clock(await read_race(node.pool, race_id))
