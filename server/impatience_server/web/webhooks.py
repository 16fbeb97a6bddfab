"""A tournament's `webhook_url`, as the routes for its terms take and give it."""

from msgspec.structs import replace
from starlette.requests import Request

from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Tournament

from ..base.outbound_hosts import listed_url
from ..messaging.webhooks import Chat, read_webhook
from ..node import Node
from .api import origin_of
from .language import language_of_caller


async def chat_at(node: Node, request: Request, caller: Player, typed: str | None) -> Chat | None:
    """A blank address is none. The chat is spoken to in the language of whoever gives it."""
    if not (typed and typed.strip()):
        return None
    url = listed_url(typed, node.settings.extra_hosts)
    return Chat(str(url), (await language_of_caller(request, node.pool, caller)).code, origin_of(request))


async def tournament_for(node: Node, reader: Player | None, tournament_id: str) -> Tournament:
    """Returns the public document, and for an organiser the webhook's address too."""
    tournament = await node.tournaments.read(tournament_id)
    if reader and reader.id in tournament.organisers:
        url = (await read_webhook(node.pool, tournament_id)).webhook_url
        return replace(tournament, webhook_url=url) if url else tournament
    return tournament
