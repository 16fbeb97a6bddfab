"""The HTTP application, and the choice of a conversation for each socket."""

from collections.abc import Mapping
from typing import Final

from starlette.exceptions import HTTPException
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from impatience_engine.errors import quoted

from ..base.background import log_outage
from ..base.database import OUTAGE
from ..base.errors import Code, Refusal, unavailable
from ..base.ids import read_id
from ..base.logs import log
from ..net.conversation import Channel, Conversation
from ..node import Node
from .api import client_address, problem
from .cross_origin import shared_if_a_read
from .pages import routes as pages
from .pages.assets import assets
from .pages.rendering import problem_page, templates
from .routes import api_operations
from .routing import starlette_routes
from .sections import Sections
from .sockets.lobby import Lobby
from .sockets.racer import Racer
from .sockets.subscriber import PathSubscriber, Subscriber
from .sockets.watcher import Watcher

ROUTES: Final = [*starlette_routes(api_operations()), *pages.ROUTES]
_WORTH_COMPRESSING: Final = 1400


def prepare_pages() -> None:
    """Left to the first pages, this would hold up the races for a fifth of a second."""
    assets()
    for name in templates().list_templates():
        templates().get_template(name)


def create_app(node: Node) -> ASGIApp:
    """Each layer of middleware costs about as much as a simple route, so a response gets only those that it needs."""
    sections = Sections(ROUTES)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        scope["node"], request = node, Request(scope, receive)
        try:
            node.throttle.admit_request(client_address(request))
            response = await sections.answer(request)
        except Exception as error:
            response = _explain(request, error)
        try:
            await _wrapped(response, request)(scope, receive, send)
        except Refusal as refusal:
            # A stream may be refused as it begins.
            await _wrapped(problem(refusal), request)(scope, receive, send)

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


def _wrapped(response: Response, request: Request) -> ASGIApp:
    size = int(response.headers.get("content-length", _WORTH_COMPRESSING))
    if size < _WORTH_COMPRESSING or "content-encoding" in response.headers:
        return shared_if_a_read(response, request)
    return shared_if_a_read(GZipMiddleware(response, _WORTH_COMPRESSING, compresslevel=3), request)


def _explain(request: Request, error: Exception) -> Response:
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
        log.error("a request failed", path=request.scope["path"], exc_info=error)
        return Refusal(Code.SERVER_FAULT, "the server made a mistake, and has logged it")
    if allowed := (error.headers or {}).get("Allow"):
        return Refusal(Code.WRONG_METHOD, f"this path takes {allowed}, not {request.method}")
    return Refusal(Code.NOT_FOUND, f"there is nothing at {quoted(request.scope['path'])}")
