"""Finding a request's route. Starlette's router would try each of some hundreds in turn."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable
from urllib.parse import quote

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Match, Route


class Sections:
    """Routes that are grouped by how their paths begin, such as `/static` or `/api/races`."""

    def __init__(self, routes: Iterable[Route]) -> None:
        self._routes: defaultdict[str, list[Route]] = defaultdict(list)
        for route in routes:
            if "{" in (section := _section_of(route.path)):
                raise ValueError(f"{route.path} must not begin with a parameter")
            self._routes[section].append(route)

    def answer(self, request: Request) -> Awaitable[Response]:
        scope, path, allowed = request.scope, request.scope["path"], None
        routes = self._routes.get(_section_of(path), ())
        for route in routes:
            match, found = route.matches(scope)
            if match is Match.FULL:
                scope.update(found)
                answer: Awaitable[Response] = route.endpoint(request)
                return answer
            if match is Match.PARTIAL:
                allowed = allowed or route.methods
        if allowed:
            raise HTTPException(405, headers={"Allow": ", ".join(sorted(allowed))})
        if any(route.path_regex.match(path.rstrip("/")) for route in routes):
            query = scope["query_string"].decode("latin-1")
            return redirect_to(quote(path.rstrip("/")) + (query and f"?{query}"))(request)
        raise HTTPException(404)


def redirect_to(address: str) -> Callable[[Request], Awaitable[Response]]:
    async def redirect(request: Request) -> Response:
        return RedirectResponse(address)

    return redirect


def _section_of(path: str) -> str:
    return "/".join(path.split("/", 3)[: 3 if path.startswith("/api/") else 2])
