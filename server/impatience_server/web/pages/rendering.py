"""Turns a template into a page in the visitor's language and colours."""

from functools import cache
from typing import Final

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player

from ...base.bundle import bundled
from ...base.errors import Code, Refusal
from ...base.languages import languages
from ...players.preferences import CHOICES
from ..api import node_of
from ..language import language_of
from ..preferences import preferences_of
from .assets import assets
from .previews import Preview

_HEADERS: Final = {
    "content-security-policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}

_TRY_AGAIN_S: Final = 3


@cache
def templates() -> Environment:
    loader = FileSystemLoader(bundled("client/web/templates"))
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, auto_reload=False, trim_blocks=True)


@cache
def _modules(script: str) -> list[str]:
    return assets().modules(script)


def page(
    request: Request,
    name: str,
    me: Player | None,
    boot: dict[str, object] | None = None,
    preview: Preview | None = None,
    **values: object,
) -> Response:
    """Renders the template and script of this name. The script is given `boot`, and the template also `values`."""
    language, node = language_of(request), node_of(request)
    # The service worker keeps such a page for when there is no network.
    kept = {"is_copy": True} if "offline-copy" in request.headers else {}
    scheme = "https" if request.headers.get("x-forwarded-proto") == "https" else request.url.scheme
    html = (
        templates()
        .get_template(f"{name}.html")
        .render(
            values,
            t=language.translate,
            language=language.code,
            languages={code: each.name for code, each in languages().items()},
            variants=VARIANTS,
            chosen={name: values[0] for name, values in CHOICES.items()} | preferences_of(request),
            static=f"/static/{assets().version}",
            modules=_modules(name),
            phrases=assets().phrases(name, language.code),
            me=me,
            in_place="in_place" in request.query_params,
            preview=preview,
            origin=f"{scheme}://{request.url.netloc}",
            boot=msgspec.to_builtins(
                {"me": me, "now_ms": node.clock.now_ms(), "notice": node.notice.latest} | (boot or {}) | kept
            ),
        )
    )
    # A key belongs in the fragment. One that was put in the query must not travel on with the page's own requests.
    no_referrer = {"referrer-policy": "no-referrer"} if "key" in request.query_params else {}
    return HTMLResponse(html, headers=_HEADERS | no_referrer)


def allow_framing(response: Response) -> Response:
    """Only for a page on which nobody can act, since another site could trick them into it."""
    policy = response.headers["content-security-policy"]
    response.headers["content-security-policy"] = policy.removesuffix("; frame-ancestors 'none'")
    return response


def problem_page(request: Request, refusal: Refusal) -> Response:
    response = page(request, "problem", None, code=refusal.code.text)
    response.status_code = refusal.code.status
    if refusal.code is Code.UNAVAILABLE:
        # Someone who reloads in mid-race is brought back to their table.
        response.headers["refresh"] = str(_TRY_AGAIN_S)
    return response
