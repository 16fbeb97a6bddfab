"""Routes for the daily deal."""

from datetime import date
from typing import Final

from starlette.requests import Request

from impatience_engine.errors import quoted
from impatience_protocol.documents import Daily, DailyAttempt, Player

from ...base.errors import Code, Refusal
from ...daily import attempts
from ...daily.board import describe_attempt, describe_daily
from ...node import Node
from ...races.creation import read_variant
from ..api import Reply, client_address
from ..routing import VARIANT, Parameter, Routes
from .profiles import FOLLOWING, is_narrowed

routes = Routes("races")

_DAY: Final = Parameter("In UTC. The default is today.", {"type": "string", "format": "date"})


@routes.get(
    "/api/daily/{variant}", parameters={"variant": VARIANT, "day": _DAY, "following": FOLLOWING}, refusals=(401,)
)
async def show_daily(node: Node, request: Request, reader: Player | None, variant: str) -> Daily:
    """Get a day's deal and its board. Before an attempt, `unranked` tells a caller if it wouldn't be ranked."""
    typed, now = request.query_params.get("day", "").strip(), node.clock.now()
    try:
        day = date.fromisoformat(typed) if typed else now.date()
    except ValueError:
        raise Refusal(Code.MALFORMED, f"expected day to be like 2027-01-31, but got {quoted(typed)}") from None
    if day > now.date():
        raise Refusal(Code.NOT_FOUND, f"{day} hasn't begun yet in UTC")
    reader_id, address = (reader.id, client_address(request)) if reader else (None, None)
    name = read_variant(variant).name
    return await describe_daily(node.pool, name, day, now, reader_id, address, is_narrowed(request, reader))


@routes.post("/api/daily/{variant}", parameters={"variant": VARIANT}, statuses=(200, 201), refusals=(409,))
async def attempt_daily(node: Node, request: Request, caller: Player, variant: str) -> Reply[DailyAttempt]:
    """Get the caller's race on today's deal, and make it if they have none. Be ready within 30 s."""
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    address, now = client_address(request), node.clock.now()
    race, is_new = await attempts.attempt_daily(node.pool, read_variant(variant), caller, address, now)
    return Reply(await describe_attempt(node.pool, race, now.date(), address), 201 if is_new else 200)
