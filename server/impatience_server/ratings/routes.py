from msgspec.structs import astuple
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.ladder import Profile

from ..api import answer, node_of, path_id, reader
from ..races.rooms import read_variant
from .boards import leaderboard, ratings_of, statistics_of


async def profile_asked_for(request: Request) -> Profile:
    node = node_of(request)
    player = await node.players.by_id(path_id(request, "player"))
    return Profile(*astuple(player), ratings=await ratings_of(node.pool, player.id))


async def show_profile(request: Request) -> Response:
    return answer(await profile_asked_for(request))


async def show_statistics(request: Request) -> Response:
    node, me = node_of(request), await reader(request)
    player = await node.players.by_id(path_id(request, "player"))
    return answer(await statistics_of(node.pool, player.id, me.id if me else None))


async def show_leaderboard(request: Request) -> Response:
    return answer(await leaderboard(node_of(request).pool, read_variant(request.path_params["variant"]).name))


ROUTES = [
    Route("/api/players/{player}", show_profile),
    Route("/api/players/{player}/statistics", show_statistics),
    Route("/api/leaderboards/{variant}", show_leaderboard),
]
