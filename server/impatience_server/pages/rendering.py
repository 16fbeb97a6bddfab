"""From a template to a page in the visitor's language and colours."""

from functools import cache, partial
from typing import Final

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player

from ..bundle import bundled
from ..errors import Code, Refusal
from ..languages import LANGUAGES, language_of
from .assets import assets
from .phrases import translate

_HEADERS: Final = {
    "content-security-policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "cache-control": "no-store",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
}

_TRY_AGAIN_S: Final = 3

_CHOICES: Final = {
    "theme": ("auto", "light", "dark"),
    "deck": ("two", "four"),
    "sound": ("on", "off"),
    "level": ("easy", "medium", "hard"),
    "rated": ("on", "off"),
    "variant": tuple(VARIANTS),
}
"""What the page's script keeps in cookies, with the default first."""


@cache
def _templates() -> Environment:
    loader = FileSystemLoader(bundled("client/web/templates"))
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, auto_reload=False, trim_blocks=True)


@cache
def _modules(script: str) -> list[str]:
    return assets().modules(f"js/pages/{script}.js")


def page(
    request: Request, name: str, me: Player | None, boot: dict[str, object] | None = None, **values: object
) -> Response:
    """The template and the script of this name. The script is given `boot`, and the template `values` too."""
    language = language_of(request)
    cookies = {choice: request.cookies.get(f"impatience_{choice}") for choice in _CHOICES}
    html = (
        _templates()
        .get_template(f"{name}.html")
        .render(
            values,
            t=partial(translate, language),
            language=language,
            languages=LANGUAGES,
            variants=VARIANTS,
            chosen={
                choice: value if value in _CHOICES[choice] else _CHOICES[choice][0] for choice, value in cookies.items()
            },
            static=f"/static/{assets().version}",
            modules=_modules(name),
            me=me,
            boot=msgspec.to_builtins({"me": me} | (boot or {})),
        )
    )
    return HTMLResponse(html, headers=_HEADERS)


def problem_page(request: Request, refusal: Refusal) -> Response:
    response = page(request, "problem", None, code=refusal.code.text)
    response.status_code = refusal.code.status
    if refusal.code is Code.UNAVAILABLE:
        # Someone who reloads in mid-race is brought back to their table.
        response.headers["refresh"] = str(_TRY_AGAIN_S)
    return response
