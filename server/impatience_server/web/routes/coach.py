"""Routes for the coach, which analyses finished races."""

from impatience_protocol.documents import Player, RaceAnalysis

from ...coach.analyses import read_analysis, request_analysis
from ...node import Node
from ...races.public import require_public_seed
from ...races.rows import read_race
from ..routing import Routes

routes = Routes("races")


@routes.get("/api/races/{race}/analysis", refusals=(409,))
async def show_analysis(node: Node, race_id: str) -> RaceAnalysis:
    """Get the coach's answer."""
    require_public_seed(await read_race(node.pool, race_id))
    return await read_analysis(node.pool, race_id)


@routes.post("/api/races/{race}/analysis", refusals=(409,))
async def ask_for_analysis(node: Node, caller: Player, race_id: str) -> RaceAnalysis:
    """Ask the coach to analyse a race."""
    require_public_seed(await read_race(node.pool, race_id))
    return await request_analysis(node.pool, race_id, admit=lambda: node.throttle.admit_heavy_work(caller.id))
