"""Which code answers which path."""

import asyncio

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from impatience_engine.errors import quoted

from .accounts import routes as accounts
from .api import address, answer, node_of, problem
from .coach import routes as coach
from .conversation import Conversation, Line
from .database import OUTAGE, probe
from .deals import routes as deals
from .errors import Code, Refusal, unavailable
from .ids import read_id
from .lobby.seeker import Seeker
from .moderation import routes as moderation
from .node import Node
from .openapi import routes as openapi
from .pages import routes as pages
from .pages.rendering import problem_page
from .players import routes as players
from .races import routes as races
from .races.racer import Racer
from .ratings import routes as ratings
from .spectating.watcher import Watcher
from .tournaments import routes as tournaments
from .tournaments.follower import Follower


def create_app(node: Node) -> Starlette:
    app = Starlette(
        routes=ROUTES,
        middleware=[Middleware(_throttled), Middleware(GZipMiddleware, minimum_size=1400, compresslevel=3)],
        exception_handlers=dict.fromkeys((Refusal, HTTPException, Exception, *OUTAGE), _explain),
    )
    app.state.node = node
    return app


def route_socket(node: Node, path: str, line: Line) -> Conversation:
    match path.strip("/").split("/"):
        case ["ws", "race", *race_id]:
            return Racer(node, line, read_id("/".join(race_id), "race"))
        case ["ws", "watch", *race_id]:
            return Watcher(node, line, read_id("/".join(race_id), "race"))
        case ["ws", "tournament", *tournament_id]:
            return Follower(node.news, line, read_id("/".join(tournament_id), "tournament"))
        case ["ws", "lobby"]:
            return Seeker(node, line)
    raise Refusal(
        Code.NOT_FOUND, f"there is no socket at {quoted(path)}: expected /ws/lobby, or /ws/race, watch or tournament/ID"
    )


async def _health(request: Request) -> Response:
    node = node_of(request)
    await asyncio.wait_for(probe(node.pool), 2)
    return answer({"status": "ok", "unheard_nodes": len(node.peers.unheard), "saturated": node.load.is_saturated})


def _throttled(app: ASGIApp) -> ASGIApp:
    async def admit(scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        try:
            node_of(request).throttle.admit_request(address(request))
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
        return unavailable()
    if not isinstance(error, HTTPException):
        return Refusal(Code.SERVER_FAULT, "the server made a mistake, and has logged it")
    if allowed := (error.headers or {}).get("Allow"):
        return Refusal(Code.WRONG_METHOD, f"this path takes {allowed}, not {request.method}")
    return Refusal(Code.NOT_FOUND, f"there is nothing at {quoted(request.scope['path'])}")


_FEATURES = (players, accounts, ratings, moderation, races, tournaments, deals, coach, openapi, pages)
ROUTES = [Route("/healthz", _health), *(route for feature in _FEATURES for route in feature.ROUTES)]
