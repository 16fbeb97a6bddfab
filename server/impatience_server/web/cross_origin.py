"""Letting other sites' pages read the API. `Identity` ignores the cookie of a request from such a page."""

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

_READS = ("GET", "HEAD")


def sharing_reads(app: ASGIApp) -> ASGIApp:
    shared = CORSMiddleware(app, allow_origins=["*"], allow_methods=_READS, expose_headers=["retry-after"])

    async def choose(scope: Scope, receive: Receive, send: Send) -> None:
        method = scope["method"]
        if method == "OPTIONS":
            method = Headers(scope=scope).get("access-control-request-method")
        is_shared = method in _READS and scope["path"].startswith("/api/")
        await (shared if is_shared else app)(scope, receive, send)

    return choose
