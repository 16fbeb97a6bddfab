"""The HTTP application, and the choice of a conversation for each socket."""

from collections.abc import Mapping
from typing import Final

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from impatience_engine.errors import quoted

from ..base.background import log_outage
from ..base.database import OUTAGE
from ..base.errors import Code, Refusal, unavailable
from ..base.ids import read_id
from ..net.conversation import Channel, Conversation
from ..node import Node
from .api import client_address, node_of, problem
from .cross_origin import sharing_reads
from .pages import routes as pages
from .pages.assets import assets
from .pages.rendering import problem_page, templates
from .routes import api_operations
from .routing import starlette_routes
from .sockets.lobby import Lobby
from .sockets.racer import Racer
from .sockets.subscriber import PathSubscriber, Subscriber
from .sockets.watcher import Watcher

ROUTES: Final = [*starlette_routes(api_operations()), *pages.ROUTES]


def prepare_pages() -> None:
    """Left to the first pages, this would hold up the races for a fifth of a second."""
    assets()
    for name in templates().list_templates():
        templates().get_template(name)


def create_app(node: Node) -> Starlette:
    app = Starlette(
        routes=ROUTES,
        middleware=[
            Middleware(sharing_reads),
            Middleware(_throttled),
            Middleware(GZipMiddleware, minimum_size=1400, compresslevel=3),
        ],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, Exception, *OUTAGE), _explain),
    )
    app.state.node = node
    return app


def route_socket(node: Node, path: str, query: Mapping[str, str], channel: Channel) -> Conversation:
    match path.strip("/").split("/"):
        case ["ws", "race", *race_id]:
            return Racer(node, channel, read_id("/".join(race_id), "race"))
        case ["ws", "watch", *race_id]:
            return Watcher(node, channel, read_id("/".join(race_id), "race"), query.get("key"))
        case ["ws", "tournament", tournament_id, "updates"]:
            return PathSubscriber(node, channel, f"tournament:{tournament_id}")
        case ["ws", "tournament", tournament_id, "leaders"]:
            return PathSubscriber(node, channel, f"leaders:{tournament_id}")
        case ["ws", "lobby"]:
            return Lobby(node, channel)
        case ["ws", "topics"]:
            return Subscriber(node, channel)
    expected = "/ws/lobby, /ws/topics, /ws/race/ID, /ws/watch/ID, or /ws/tournament/ID/updates or leaders"
    raise Refusal(Code.NOT_FOUND, f"there is no socket at {quoted(path)}: expected {expected}")


def _throttled(app: ASGIApp) -> ASGIApp:
    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            node_of(request).throttle.admit_request(client_address(request))
        except Refusal as refusal:
            await (await _explain(request, refusal))(scope, receive, send)
        else:
            await app(scope, receive, send)

    return admit


async def _explain(request: Request, error: Exception) -> Response:
    is_for_a_person = "text/html" in request.headers.get("accept", "") and not request.scope["path"].startswith("/api/")
    refusal = _as_refusal(request, error)
    response = problem_page(request, refusal) if is_for_a_person else problem(refusal)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _as_refusal(request: Request, error: Exception) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OUTAGE):
        log_outage(error)
        return unavailable()
    if not isinstance(error, HTTPException):
        return Refusal(Code.SERVER_FAULT, "the server made a mistake, and has logged it")
    if allowed := (error.headers or {}).get("Allow"):
        return Refusal(Code.WRONG_METHOD, f"this path takes {allowed}, not {request.method}")
    return Refusal(Code.NOT_FOUND, f"there is nothing at {quoted(request.scope['path'])}")
