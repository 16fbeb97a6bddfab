"""Routes for the daily deal."""

from datetime import date
from typing import Final

from starlette.requests import Request

from impatience_engine.errors import quoted
from impatience_protocol.documents import Daily, Player, Race

from ...base.errors import Code, Refusal
from ...daily import attempts
from ...node import Node
from ...races.creation import read_variant
from ...races.public import describe
from ..api import Reply
from ..routing import VARIANT, Parameter, Routes

routes = Routes("races")

_DAY: Final = Parameter("In UTC. The default is today.", {"type": "string", "format": "date"})


@routes.get("/api/daily/{variant}", parameters={"variant": VARIANT, "day": _DAY})
async def show_daily(node: Node, request: Request, reader: Player | None, variant: str) -> Daily:
    """Get a day's deal and its board."""
    typed, now = request.query_params.get("day", "").strip(), node.clock.now()
    try:
        day = date.fromisoformat(typed) if typed else now.date()
    except ValueError:
        raise Refusal(Code.MALFORMED, f"expected day to be like 2027-01-31, but got {quoted(typed)}") from None
    if day > now.date():
        raise Refusal(Code.NOT_FOUND, f"{day} hasn't begun yet in UTC")
    return await attempts.describe_daily(node.pool, read_variant(variant), day, reader.id if reader else None, now)


@routes.post("/api/daily/{variant}", parameters={"variant": VARIANT}, statuses=(200, 201), refusals=(409,))
async def attempt_daily(node: Node, caller: Player, variant: str) -> Reply[Race]:
    """Get the caller's race on today's deal, and make it if they have none. Be ready within 30 s."""
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    race, is_new = await attempts.attempt_daily(node.pool, read_variant(variant), caller, node.clock.now())
    return Reply(describe(race), 201 if is_new else 200)
