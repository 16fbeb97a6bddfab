"""Letting other sites' pages read the API. `Identity` ignores the cookie of a request from such a page."""

from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.types import ASGIApp

_READS = ("GET", "HEAD")


def shared_if_a_read(response: ASGIApp, request: Request) -> ASGIApp:
    """The API's answers are never cached, so one to a request with no `Origin` needs no header."""
    headers, method = request.headers, request.method
    if "origin" not in headers or not request.scope["path"].startswith("/api/"):
        return response
    if (headers.get("access-control-request-method") if method == "OPTIONS" else method) not in _READS:
        return response
    return CORSMiddleware(response, allow_origins=["*"], allow_methods=_READS, expose_headers=["retry-after"])
