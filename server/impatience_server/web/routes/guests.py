"""Routes for playing without an account."""

import secrets
from typing import Final

from starlette.requests import Request

from impatience_protocol.documents import Credentials, NameLanguage, NewGuest, NewName, Player

from ...base.choices import read_choice
from ...base.errors import Code, Refusal
from ...base.languages import languages
from ...node import Node
from ...players.lookalikes import is_taken, refuse_if_taken
from ...players.memos import leave_memo
from ...players.names import clean_name, friendly_name, translated_name
from ...players.revocations import Reason
from ...races.listings import ids_under_way
from ..api import Reply, client_address
from ..cookies import with_login_cookie
from ..language import language_of
from ..routing import Routes

routes = Routes("players")

_ENDED_FROM_AFAR: Final = (Reason.PASSWORD_CHANGED, Reason.TOO_MANY_LOGINS)
_RACES_TOLD_OF_A_NAME: Final = 3


@routes.post("/api/guests", statuses=(201,), refusals=(409,))
async def add_guest(node: Node, request: Request, body: NewGuest) -> Reply[Credentials]:
    """Become a guest."""
    guest = await _new_guest(node, request, body)
    return with_login_cookie(request, Reply(guest), guest.token)


@routes.post("/api/me", statuses=(200, 201), refusals=(401, 403))
async def identify_visitor(node: Node, request: Request, reader: Player | None) -> Reply[Player]:
    """Get the caller, or become a guest whose token is only in the cookie.

    Pages use this route, so that their scripts never see a token.
    """
    node.identity.refuse_other_sites(request.headers)
    if reader:
        return Reply(reader)
    await node.identity.refuse_the_banned(request.headers)
    guest = await _new_guest(node, request, NewGuest())
    # Otherwise a player who was logged out from afar would find themselves a guest, and not know why.
    if (reason := await node.identity.why_unrecognised(request.headers)) in _ENDED_FROM_AFAR:
        await leave_memo(node.pool, guest.id, reason)
    return with_login_cookie(request, Reply(Player(guest.id, guest.name, bot=False), 201), guest.token)


@routes.put("/api/me/name", refusals=(403, 409))
async def rename(node: Node, caller: Player, body: NewName) -> Player:
    """Change a guest's name."""
    name = clean_name(body.name)
    if caller.account:
        raise Refusal(Code.HAS_ACCOUNT, "an account keeps its name")
    await refuse_if_taken(node.pool, name)
    await node.players.rename(caller.id, name)
    await show_new_name(node, caller.id)
    return await node.players.by_id(caller.id)


@routes.put("/api/me/name/language")
async def translate_name(node: Node, caller: Player, body: NameLanguage) -> Player:
    """Put a guest's made-up name into another language. A name that someone chose stays."""
    language = languages()[read_choice("language", body.language, tuple(languages()))]
    name = await _made_free(node, translated_name(caller.name, language))
    if await node.players.replace_made_up_name(caller.id, name):
        await show_new_name(node, caller.id)
    return await node.players.by_id(caller.id)


async def show_new_name(node: Node, player_id: str) -> None:
    """Has everyone who is in a race with the player read it again."""
    for race_id in await ids_under_way(node.pool, player_id, _RACES_TOLD_OF_A_NAME):
        await node.races.touch(race_id)


async def _made_free(node: Node, made_up: str) -> str:
    return f"{made_up} {secrets.randbelow(10**6)}" if await is_taken(node.pool, made_up) else made_up


async def _new_guest(node: Node, request: Request, wanted: NewGuest) -> Credentials:
    if wanted.name is None:
        name = await _made_free(node, friendly_name(language_of(request)))
    else:
        name = clean_name(wanted.name)
    await refuse_if_taken(node.pool, name)
    await node.throttle.admit_guest(client_address(request))
    return await node.players.add_guest(name, wanted.bot, is_name_made_up=wanted.name is None)
