from datetime import date

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_engine.errors import quoted
from impatience_protocol.documents import Daily, Player

from ..api import answer, caller, node_of, reader
from ..errors import Code, Refusal
from ..races.public import describe
from ..races.rooms import read_variant
from .daily import attempt_daily, describe_daily


async def daily_asked_for(request: Request, me: Player | None) -> Daily:
    node, typed = node_of(request), request.query_params.get("day", "").strip()
    now = node.clock.now()
    try:
        day = date.fromisoformat(typed) if typed else now.date()
    except ValueError:
        raise Refusal(Code.MALFORMED, f"expected day to be like 2027-01-31, but got {quoted(typed)}") from None
    if day > now.date():
        raise Refusal(Code.NOT_FOUND, f"{day} hasn't begun yet in UTC")
    return await describe_daily(
        node.pool, read_variant(request.path_params["variant"]), day, me.id if me else None, now
    )


async def show_daily(request: Request) -> Response:
    return answer(await daily_asked_for(request, await reader(request)))


async def attempt(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    node.load.admit_new_race()
    node.throttle.admit_act(player.id)
    race, is_new = await attempt_daily(
        node.pool, read_variant(request.path_params["variant"]), player, node.clock.now()
    )
    return answer(describe(race), 201 if is_new else 200)


ROUTES = [Route("/api/daily/{variant}", show_daily), Route("/api/daily/{variant}", attempt, methods=["POST"])]
