"""Routes for reporting a player, and for the moderators who rule on reports."""

from typing import Final

from starlette.requests import Request

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Activity, Bans, Docket, Dossier, ModerationLog, Report, Ruling

from ...base.database import transaction
from ...base.errors import Code, Refusal
from ...base.ids import read_id, read_number
from ...moderation.activity import USUAL_DAYS, recent_days
from ...moderation.acts import act_on_player, lift_ban, rule_on_case
from ...moderation.cases import file_report
from ...moderation.dockets import read_docket, read_dossier
from ...moderation.flags import evidence_for_report
from ...moderation.log import NEWEST, read_bans, read_log
from ...node import Node
from ...players.standing import is_moderator
from ...races.rows import read_race
from ..api import query_number
from ..routing import Parameter, Routes
from .guests import show_new_name

routes = Routes("moderation")

_PAGING: Final = {"before": Parameter("The last page's `next`", {"type": "string", "pattern": "^[1-9][0-9]{0,18}$"})}
_ABOUT: Final = {"player": Parameter("Only the acts done to this player", {"type": "string"})}


async def require_moderator(node: Node, caller: Player) -> None:
    if not await is_moderator(node.pool, caller.id):
        raise Refusal(Code.NOT_MODERATOR, "only a moderator can do that")


@routes.post("/api/reports", statuses=(201,), refusals=(404,))
async def report(node: Node, caller: Player, body: Report) -> None:
    """Report a player's name, or their play in a race."""
    player = await node.players.by_id(read_id(body.player, "player"))
    race = await read_race(node.pool, read_id(body.race, "race")) if body.race else None
    seat = race.result_of(player.id) if race else None
    if race and not seat:
        raise Refusal(Code.NOT_FOUND, "that player has no seat in that race")
    await node.throttle.admit_report(caller.id)
    note = " ".join("".join(letter if letter.isprintable() else " " for letter in body.note).split())
    evidence = await evidence_for_report(node.pool, race, seat) if race and seat else {}
    await file_report(node.pool, caller.id, player.id, race.id if race else None, note, evidence)


@routes.get("/api/moderation", guard=require_moderator)
async def show_docket(node: Node, caller: Player) -> Docket:
    """Moderator: list up to 100 open cases, and the latest acts."""
    return await read_docket(node.pool, caller.id)


@routes.post("/api/moderation/cases/{case}", guard=require_moderator, refusals=(409,))
async def rule(node: Node, caller: Player, body: Ruling, case: str) -> Docket:
    """Moderator: rule on a case. `act` is `dismiss`, `rename` or `ban`."""
    async with transaction(node.pool) as connection:
        player_id = await rule_on_case(connection, caller.id, read_number(case, "case"), body, node.steps)
    await _spread(node, player_id)
    return await read_docket(node.pool, caller.id)


@routes.get("/api/moderation/activity", guard=require_moderator)
async def show_activity(node: Node) -> Activity:
    """Moderator: count the players online, and the sign-ups and races of each recent day."""
    return Activity((await node.overview.counts()).online, await recent_days(node.pool, USUAL_DAYS))


@routes.get("/api/moderation/log", guard=require_moderator, parameters=_PAGING | _ABOUT, refusals=(404,))
async def list_acts(node: Node, request: Request) -> ModerationLog:
    """Moderator: list the acts, newest first."""
    typed = request.query_params.get("player")
    return await read_log(node.pool, _before(request), read_id(typed, "player") if typed else None)


@routes.get("/api/moderation/players/{player}", guard=require_moderator)
async def show_dossier(node: Node, caller: Player, player_id: str) -> Dossier:
    """Moderator: get a player's standing, their open cases, and what has been done to them."""
    return await read_dossier(node.pool, caller.id, await node.players.by_id(player_id))


@routes.post("/api/moderation/players/{player}", guard=require_moderator, refusals=(409,))
async def moderate(node: Node, caller: Player, body: Ruling, player_id: str) -> Dossier:
    """Moderator: act without a case. `act` is `rename`, `ban`, `unban` or `refund`."""
    async with transaction(node.pool) as connection:
        await act_on_player(connection, caller.id, player_id, body, node.steps)
    await _spread(node, player_id)
    return await read_dossier(node.pool, caller.id, await node.players.by_id(player_id))


@routes.get("/api/moderation/bans", guard=require_moderator, parameters=_PAGING)
async def list_bans(node: Node, request: Request) -> Bans:
    """Moderator: list the bans in force, newest first."""
    return await read_bans(node.pool, _before(request))


@routes.delete("/api/moderation/bans/{player}", guard=require_moderator)
async def unban(node: Node, caller: Player, player_id: str) -> Docket:
    """Moderator: lift a ban."""
    player = await node.players.by_id(player_id)
    async with transaction(node.pool) as connection:
        await lift_ban(connection, caller.id, player.id, node.steps)
    return await read_docket(node.pool, caller.id)


def _before(request: Request) -> int:
    return query_number(request, "before", default=NEWEST, most=NEWEST)


async def _spread(node: Node, player_id: str) -> None:
    """Makes an act felt without waiting for a poll: a ban in sockets and races, and a new name in races."""
    await node.identity.announce_revocations()
    await show_new_name(node, player_id)
    node.races.deadlines.expect()
