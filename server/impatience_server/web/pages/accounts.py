"""The pages about one's own account, and about the site."""

import re
from typing import Final

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from ...base.limits import UNUSED_TOKEN_LIFE
from ...players.own_data import describe_me
from ...races.joining import belongings_of
from ..api import node_of, recognise_reader
from .rendering import page

_EMAIL: Final = re.compile(r"(?:mailto:)?([^\s@:/]+@[^\s@:/]+)", re.IGNORECASE)
_URL: Final = re.compile(r"https?://\S+", re.IGNORECASE)


async def account_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    banned = None if me else await node.identity.recognise_banned(request.headers)
    return page(
        request,
        "account",
        me,
        {"own": await describe_me(node.pool, me) if me else None, "banned": banned},
        belongings=await belongings_of(node.pool, me.id) if me and not me.account else None,
        login_ended=None if me else await node.identity.why_unrecognised(request.headers),
    )


async def about_page(request: Request) -> Response:
    contact = node_of(request).settings.contact
    me = await recognise_reader(request)
    return page(request, "about", me, contact=contact, link=_link_to(contact), token_days=UNUSED_TOKEN_LIFE.days)


def _link_to(contact: str) -> str | None:
    """An address of any other kind is shown as plain text."""
    if email := _EMAIL.fullmatch(contact):
        return f"mailto:{email[1]}"
    return contact if _URL.fullmatch(contact) else None


ROUTES = [Route("/account", account_page), Route("/about", about_page)]
