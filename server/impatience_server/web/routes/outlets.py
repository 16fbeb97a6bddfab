"""Routes for reaching people who aren't on the site: push, a tournament's webhook, and calendars."""

from starlette.requests import Request

from impatience_protocol.documents import Player
from impatience_protocol.outlets import PushKey, Subscription, Webhook

from ...base.errors import Code, Refusal
from ...messaging.webhooks import read_webhook, try_webhook
from ...node import Node
from ...players.identity import token_hash
from ...tournaments.chat.reports import Report
from ...tournaments.documents.calendars import event_calendar, series_calendar
from ...tournaments.organising.acts import event_run_by
from ..api import Reply, origin_of
from ..language import language_of_caller
from ..routing import Routes

routes = Routes("outlets")


@routes.get("/api/push")
async def show_push_key(node: Node) -> PushKey:
    """Get the key that signs this server's pushes."""
    return PushKey(await node.pushes.public_key())


@routes.put("/api/me/push")
async def turn_push_on(node: Node, request: Request, caller: Player, body: Subscription) -> None:
    """Have the caller's news pushed to a browser, in their language, until this login ends."""
    node.throttle.admit_act(caller.id)
    language = await language_of_caller(request, node.pool, caller)
    await node.pushes.subscribe(token_hash(request.headers), body, language.code, origin_of(request))


@routes.delete("/api/me/push")
async def turn_push_off(node: Node, request: Request, caller: Player) -> None:
    """End this login's pushes."""
    await node.pushes.unsubscribe(token_hash(request.headers))


@routes.get("/api/tournaments/{tournament}/webhook", refusals=(403,))
async def show_webhook(node: Node, caller: Player, tournament_id: str) -> Webhook:
    """Organiser: get the webhook's address, and its last failure."""
    return await read_webhook(node.pool, await event_run_by(node.pool, tournament_id, caller.id))


@routes.post("/api/tournaments/{tournament}/webhook/trial", refusals=(409,))
async def send_trial_line(node: Node, caller: Player, tournament_id: str) -> Webhook:
    """Organiser: post a trial line, and wait up to 12 s to learn how that went."""
    event_id = await event_run_by(node.pool, tournament_id, caller.id)
    node.throttle.admit_act(caller.id)
    webhook = await try_webhook(node.pool, event_id, Report("trial", event_id), node.clock.now())
    if webhook.webhook_url is None:
        raise Refusal(Code.NOT_RUNNING, "this tournament has no webhook_url")
    return webhook


@routes.get("/api/tournaments/{tournament}/calendar.ics", only_media_type="text/calendar")
async def show_event_calendar(node: Node, request: Request, tournament_id: str) -> Reply[None]:
    """Get the event for a calendar to import or follow."""
    return _as_calendar(await event_calendar(node.pool, tournament_id, origin_of(request), node.clock.now()))


@routes.get("/api/series/{series}/calendar.ics", only_media_type="text/calendar")
async def show_series_calendar(node: Node, request: Request, reader: Player | None, series_id: str) -> Reply[None]:
    """Get a series' latest 100 events for a calendar to import or follow."""
    reader_id = reader.id if reader else None
    return _as_calendar(await series_calendar(node.pool, series_id, reader_id, origin_of(request), node.clock.now()))


def _as_calendar(content: bytes) -> Reply[None]:
    return Reply.encoded(content, "text/calendar; charset=utf-8")
