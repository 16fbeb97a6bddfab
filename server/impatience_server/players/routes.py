import secrets
from typing import Final

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import Credentials, NewGuest, NewName, Player

from ..accounts.names import is_taken, refuse_if_taken
from ..api import address, answer, caller, node_of, read_body, reader
from ..errors import Code, Refusal
from ..languages import language_of
from ..races.listings import races_under_way
from .identity import COOKIE
from .names import clean_name, friendly_name

_NEW_GUEST: Final[Reader[NewGuest]] = Reader(NewGuest)
_NEW_NAME: Final[Reader[NewName]] = Reader(NewName)
_LONGEST_COOKIE_S: Final = 400 * 24 * 3600


async def add_guest(request: Request) -> Response:
    guest = await _new_guest(request, await read_body(request, _NEW_GUEST))
    return with_cookie(request, answer(guest, 201), guest.token)


async def be_someone(request: Request) -> Response:
    """For a page's script, which is never shown a token."""
    node_of(request).identity.refuse_other_sites(request.headers)
    if player := await reader(request):
        return answer(player)
    guest = await _new_guest(request, NewGuest())
    return with_cookie(request, answer(Player(guest.id, guest.name, bot=False), 201), guest.token)


async def rename(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    name = clean_name((await read_body(request, _NEW_NAME)).name)
    if player.account:
        raise Refusal(Code.HAS_ACCOUNT, "an account keeps its name")
    await refuse_if_taken(node.pool, name)
    await node.players.rename(player.id, name)
    for under_way in await races_under_way(node.pool, player.id):
        await node.races.touch(under_way.id)
    return answer(await node.players.by_id(player.id))


async def _new_guest(request: Request, wanted: NewGuest) -> Credentials:
    node = node_of(request)
    name = friendly_name(language_of(request)) if wanted.name is None else clean_name(wanted.name)
    if wanted.name is None and await is_taken(node.pool, name):
        name = f"{name} {secrets.randbelow(10**6)}"
    await refuse_if_taken(node.pool, name)
    await node.throttle.admit_guest(address(request))
    return await node.players.add_guest(name, wanted.bot)


def with_cookie(request: Request, response: Response, token: str) -> Response:
    # Another site must not be able to replace a visitor's identity.
    if not node_of(request).identity.is_foreign(request.headers):
        is_https = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, token, _LONGEST_COOKIE_S, secure=is_https, httponly=True, samesite="lax")
    return response


ROUTES = [
    Route("/api/guests", add_guest, methods=["POST"]),
    Route("/api/me", be_someone, methods=["POST"]),
    Route("/api/me/name", rename, methods=["PUT"]),
]
