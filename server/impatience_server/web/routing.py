"""Declaring a route of the API. The handler's signature says what it takes and gives, and OpenAPI follows from that.

A handler asks for what it needs by the names of its parameters:

    node, request   this node, and Starlette's request
    caller          the player who sent the request, which is refused without a login
    reader          that player, or None; only for a route that changes nothing of theirs
    body            the JSON body, decoded as the parameter's type
    race_id         `{race}` in the path, read as an id; likewise for any other name that ends in `_id`
    match           `{match}` in the path, as it was typed; likewise for any other name

It returns a document, None for an empty object, or a `Reply` to set a status, a cookie or a header.
A `Tournament` is cut down to an excerpt if the query has `excerpt`.
It needn't guard against being repeated (see `repeats.py`), but must raise no `Refusal` after committing a change.
"""

import re
from collections.abc import Awaitable, Callable, Iterable, Mapping
from inspect import getdoc
from typing import Any, Final, NamedTuple, TypeAlias, TypedDict, TypeVar, Unpack, get_args, get_origin, get_type_hints

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_engine.variants import VARIANTS
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Tournament

from ..base.limits import MAX_BODY_BYTES
from ..node import Node
from ..tournaments.documents.excerpts import excerpt_of
from .api import Reply, node_of, path_id, read_body, receive_body, recognise_reader
from .repeats import KEY_HEADER, respond_once

_Handler: TypeAlias = Callable[..., Awaitable[Any]]
H = TypeVar("H", bound=_Handler)

_SUPPLIED: Final = ("node", "request", "caller", "reader", "body")


class Parameter(NamedTuple):
    description: str
    schema: Mapping[str, object]
    """A JSON Schema."""


VARIANT: Final = Parameter("The rules", {"type": "string", "enum": list(VARIANTS)})


class Options(TypedDict, total=False):
    """What a signature can't say."""

    statuses: tuple[int, ...]
    """The statuses of success. The first is sent unless a `Reply` names another. The default is 200 alone."""
    refusals: tuple[int, ...]
    """The statuses of refusal, besides those that follow from having a body, a parameter or a caller."""
    guard: Callable[[Node, Player], Awaitable[None]]
    """Refuses a caller who may not use the route, before the body is decoded."""
    finds_reader: bool
    """The handler takes no `reader`, but looks for one itself when it matters."""
    even_if_banned: bool
    """The caller may be someone whose login a ban has ended."""
    parameters: Mapping[str, Parameter]
    """Describes the query's parameters, and those in the path that aren't ids."""
    max_body_bytes: int
    other_media_type: str
    """A kind of text that the route can send instead of JSON."""
    only_media_type: str
    """A kind of text that the route always sends."""


class Operation:
    """One method on one path."""

    def __init__(self, tag: str, method: str, path: str, handler: _Handler, options: Options) -> None:
        self.tag = tag
        self.method = method
        self.path = path
        self.options = options
        self.id = re.sub("_(.)", lambda found: found[1].upper(), handler.__name__)
        self.summary = " ".join((getdoc(handler) or "").partition("\n\n")[0].split())
        self.description = " ".join((getdoc(handler) or "").split())
        self.statuses = options.get("statuses", (200,))
        self.path_names: list[str] = re.findall(r"{(\w+)}", path)
        self.takes = get_type_hints(handler)
        """The type of each of the handler's parameters."""
        returns = self.takes.pop("return")
        self.answer = get_args(returns)[0] if get_origin(returns) is Reply else returns
        self.needs_caller = "caller" in self.takes or "guard" in options
        self._handler = handler
        self._body: Reader[object] | None = Reader(self.takes["body"]) if "body" in self.takes else None
        self._from_path = [name for name in self.takes if name not in _SUPPLIED]
        for name in self._from_path:
            if name.removesuffix("_id") not in self.path_names:
                expected = ", ".join(_SUPPLIED)
                raise TypeError(f"{handler.__name__} takes {name}: expected one of {expected}, or a name in {path}")

    async def respond(self, request: Request) -> Response:
        if self.method != "GET":
            await node_of(request).heartbeat.require_commits()
            if KEY_HEADER in request.headers:
                # This comes before the caller is checked, since the first request may have ended their login.
                body = await self._receive(request)
                return await respond_once(request, body, lambda: self._run(request, body))
        return await self._run(request, None)

    async def _receive(self, request: Request) -> bytes:
        return await receive_body(request, self.options.get("max_body_bytes", MAX_BODY_BYTES)) if self._body else b""

    async def _run(self, request: Request, body: bytes | None) -> Response:
        result = await self._handler(**(arguments := await self._arguments(request, body)))
        if isinstance(result, Tournament) and "excerpt" in request.query_params:
            sender = arguments.get("caller") or arguments.get("reader")
            result = excerpt_of(result, sender.id if isinstance(sender, Player) else None)
        reply = result if isinstance(result, Reply) else Reply(result)
        reply.status_code = reply.chosen_status or self.statuses[0]
        return reply

    async def _arguments(self, request: Request, body: bytes | None) -> dict[str, object]:
        node = node_of(request)
        found: dict[str, object] = {"node": node, "request": request}
        if self.needs_caller:
            # A browser sends no Origin with a GET, which changes nothing, so there the cookie is enough.
            known = await recognise_reader(request) if self.method == "GET" else None
            if (even_if_banned := self.options.get("even_if_banned", False)) and self.method == "GET":
                known = known or await node.identity.recognise_banned(request.headers)
            found["caller"] = caller = known or await node.identity.require(request.headers, even_if_banned)
            if guard := self.options.get("guard"):
                await guard(node, caller)
        if self._body:
            found["body"] = read_body(await self._receive(request) if body is None else body, self._body)
        if "reader" in self.takes:
            found["reader"] = await recognise_reader(request)
        for name in self._from_path:
            is_id = name.endswith("_id")
            found[name] = path_id(request, name.removesuffix("_id")) if is_id else request.path_params[name]
        return {name: found[name] for name in self.takes}


class Routes:
    """A module's routes. OpenAPI lists them under the tag."""

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self.operations: list[Operation] = []

    def get(self, path: str, **options: Unpack[Options]) -> Callable[[H], H]:
        return self._declare("GET", path, options)

    def post(self, path: str, **options: Unpack[Options]) -> Callable[[H], H]:
        return self._declare("POST", path, options)

    def put(self, path: str, **options: Unpack[Options]) -> Callable[[H], H]:
        return self._declare("PUT", path, options)

    def patch(self, path: str, **options: Unpack[Options]) -> Callable[[H], H]:
        return self._declare("PATCH", path, options)

    def delete(self, path: str, **options: Unpack[Options]) -> Callable[[H], H]:
        return self._declare("DELETE", path, options)

    def _declare(self, method: str, path: str, options: Options) -> Callable[[H], H]:
        def register(handler: H) -> H:
            self.operations.append(Operation(self._tag, method, path, handler, options))
            return handler

        return register


def starlette_routes(operations: Iterable[Operation]) -> list[Route]:
    """Makes one route of each path, so that a refusal of the wrong method can list all the right ones."""
    by_path: dict[str, dict[str, Operation]] = {}
    for operation in operations:
        if by_path.setdefault(operation.path, {}).setdefault(operation.method, operation) is not operation:
            raise ValueError(f"{operation.method} {operation.path} is declared twice")
    return [_route(path, by_method) for path, by_method in by_path.items()]


def _route(path: str, by_method: Mapping[str, Operation]) -> Route:
    async def endpoint(request: Request) -> Response:
        return await by_method["GET" if request.method == "HEAD" else request.method].respond(request)

    return Route(path, endpoint, methods=list(by_method))
