from functools import cache

from msgspec import Raw, json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ..api import answer
from .document import describe_api


@cache
def _encoded() -> Raw:
    return Raw(json.encode(describe_api()))


async def show(request: Request) -> Response:
    return answer(_encoded())


ROUTES = [Route("/api/openapi.json", show)]
