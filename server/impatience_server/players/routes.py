from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import NewGuest, Profile

from ..api import address, answer, node_of, path_id, read_body
from .identity import COOKIE
from .names import clean_name, friendly_name

_NEW_GUEST: Reader[NewGuest] = Reader(NewGuest)
_LONGEST_COOKIE_S = 400 * 24 * 3600


async def add_guest(request: Request) -> Response:
    node, wanted = node_of(request), await read_body(request, _NEW_GUEST)
    name = friendly_name() if wanted.name is None else clean_name(wanted.name)
    await node.throttle.admit_guest(address(request))
    guest = await node.players.add_guest(name, wanted.bot)
    response = answer(guest, 201)
    # Another site must not be able to replace a visitor's identity.
    if not node.identity.is_foreign(request.headers):
        is_https = request.headers.get("origin", "").startswith("https:")
        response.set_cookie(COOKIE, guest.token, _LONGEST_COOKIE_S, secure=is_https, httponly=True, samesite="lax")
    return response


async def show_player(request: Request) -> Response:
    player = await node_of(request).players.by_id(path_id(request, "player"))
    return answer(Profile(player.id, player.name, player.bot, ratings={}))


ROUTES = [Route("/api/guests", add_guest, methods=["POST"]), Route("/api/players/{player}", show_player)]
