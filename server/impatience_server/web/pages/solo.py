"""The solo game's page, and the list of what a browser must keep to play it with no network."""

from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS

from ...races.creation import read_variant
from ..api import recognise_reader
from ..language import language_of
from ..sections import redirect_to
from .assets import assets
from .rendering import page


async def play_page(request: Request) -> Response:
    variant = read_variant(request.path_params["variant"])
    me = await recognise_reader(request)
    return page(
        request, "play", me, {"variant": variant.name, "family": variant.family, "is_solo": True}, rules=variant
    )


async def retry_page(request: Request) -> Response:
    """The browser takes the position along, since it is in the fragment."""
    return RedirectResponse(f"/play/{read_variant(request.path_params['variant']).name}", 308)


async def offline_list(request: Request) -> Response:
    static = f"/static/{assets().version}/"
    listed = {
        "static": static,
        "files": [static + path for path in assets().all_for(("play", "guide"), language_of(request).code)],
        "pages": [f"/{kind}/{variant}" for kind in ("play", "rules") for variant in VARIANTS],
    }
    return JSONResponse(listed, headers={"cache-control": "no-store", "x-content-type-options": "nosniff"})


ROUTES = [
    Route("/play", redirect_to("/play/klondike-1")),
    Route("/play/{variant}", play_page),
    Route("/retry/{variant}", retry_page),
    Route("/offline.json", offline_list),
]
