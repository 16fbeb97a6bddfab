from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS

from ..api import node_of, path_id, reader
from ..ids import no_such
from ..races.listings import races_under_way
from ..races.public import describe
from ..races.rows import read_race
from .assets import static_file
from .rendering import page


async def home(request: Request) -> Response:
    me = await reader(request)
    return page(request, "home", me, under_way=await races_under_way(node_of(request).pool, me.id) if me else [])


async def race_page(request: Request) -> Response:
    race = await read_race(node_of(request).pool, path_id(request, "race"))
    return page(request, "race", await reader(request), {"race": describe(race)}, rules=VARIANTS[race.variant])


async def guide(request: Request) -> Response:
    name = request.path_params["variant"].lower()
    if name not in VARIANTS:
        raise no_such("variant", name)
    return page(request, "guide", await reader(request), {"variant": name}, variant=VARIANTS[name])


ROUTES = [
    Route("/", home),
    Route("/race/{race}", race_page),
    Route("/rules", RedirectResponse("/rules/klondike-1"), methods=["GET"]),
    Route("/rules/{variant}", guide),
    Route("/static/{version}/{path:path}", static_file),
]
