"""What puts the site on a home screen. A phone remembers these paths, so they don't change with the release."""

import json
from functools import cache
from typing import Final

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS

from ...base.bundle import bundled
from ...base.ids import no_such
from ...base.languages import languages
from ..language import language_of
from .rendering import templates
from .sources import without_comments

ICON_SIZES: Final = ("180", "192", "512")
"""iOS takes the first, and Android the others."""

_FELT: Final = "#12503a"
_HEADERS: Final = {"cache-control": "no-cache", "x-content-type-options": "nosniff"}


async def manifest(request: Request) -> Response:
    language = language_of(request)
    icons = [
        {"src": f"/icons/{size}.png", "sizes": f"{size}x{size}", "type": "image/png", "purpose": purpose}
        for size in ICON_SIZES[1:]
        for purpose in ("any", "maskable")
    ]
    described = {
        "id": "/",
        "name": "Impatience",
        "short_name": "Impatience",
        "description": language.translate("home.lead"),
        "lang": language.code,
        "start_url": "/",
        "display": "standalone",
        "theme_color": _FELT,
        "background_color": _FELT,
        "icons": icons,
    }
    return JSONResponse(described, headers=_HEADERS, media_type="application/manifest+json")


async def icon(request: Request) -> Response:
    size = request.path_params["size"]
    if size not in ICON_SIZES:
        raise no_such("icon", size)
    return Response(_icon(size), headers=_HEADERS | {"cache-control": "public, max-age=86400"}, media_type="image/png")


async def service_worker(request: Request) -> Response:
    """The page that registers the worker names its own language."""
    asked = request.query_params.get("language", "")
    language = asked if asked in languages() else language_of(request).code
    return Response(_worker(language), headers=_HEADERS, media_type="text/javascript")


@cache
def _icon(size: str) -> bytes:
    return (bundled("client/web/static/icons") / f"{size}.png").read_bytes()


@cache
def _worker(language: str) -> str:
    def read(name: str) -> str:
        return without_comments((bundled("client/web/static/worker") / name).read_text("utf-8"))

    values = {"t": languages()[language].translate, "language": language, "variants": VARIANTS}
    page = templates().get_template("unreachable.html").render(values)
    files = {"/unreachable.html": page} | {f"/{name}": read(name) for name in ("unreachable.css", "unreachable.js")}
    return f"const FILES = {json.dumps(files, ensure_ascii=False)};{read('worker.js')}{read('push.js')}"


ROUTES = [
    Route("/manifest.webmanifest", manifest),
    Route("/icons/{size}.png", icon),
    Route("/worker.js", service_worker),
]
