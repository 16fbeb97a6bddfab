"""What moderators do to players, with a case or without one. Each act is logged, in its transaction."""

import secrets

from impatience_protocol.ladder import Ruling

from ..base.choices import read_choice
from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.steps import Steps
from ..players import standing
from ..players.accounts import release_names
from ..players.lookalikes import clean_account_name
from ..players.memos import leave_memo
from ..races.rows import lock_race, note_change, read_races
from ..ratings.holds import RELEASE
from ..ratings.refunds import refund_victims
from .cases import close_case, close_cases_about, lock_case, races_held_by
from .log import log_act


async def rule_on_case(connection: Connection, moderator_id: str, case_id: int, ruling: Ruling, steps: Steps) -> str:
    """Returns the id of the player whom the case is about."""
    act = read_choice("act", ruling.act, ("dismiss", "rename", "ban"))
    held_ids = await races_held_by(connection, case_id) if act == "dismiss" else []
    # The end of a duel's answer also takes its own row before its run's.
    for race_id in reversed(held_ids):
        await lock_race(connection, race_id)
    player_id, held_race_id = await lock_case(connection, case_id)
    _refuse_own(moderator_id, player_id)
    if act == "dismiss":
        await close_case(connection, case_id)
        for race in await read_races(connection, held_ids):
            await steps.run(RELEASE, connection, race)
            await note_change(connection, race.id)
        await release_names(connection, [player_id])
        await log_act(connection, moderator_id, act, player_id, case_id)
    elif act == "rename":
        await _rename(connection, moderator_id, player_id, ruling.name, case_id)
        # A new name doesn't settle whether a result stands.
        if not held_race_id:
            await close_case(connection, case_id)
    else:
        await _ban(connection, moderator_id, player_id, ruling.reason, steps, case_id)
    return player_id


async def act_on_player(
    connection: Connection, moderator_id: str, player_id: str, ruling: Ruling, steps: Steps
) -> None:
    act = read_choice("act", ruling.act, ("rename", "ban", "unban", "refund"))
    _refuse_own(moderator_id, player_id)
    if act == "rename":
        await _rename(connection, moderator_id, player_id, ruling.name)
    elif act == "ban":
        await _ban(connection, moderator_id, player_id, ruling.reason, steps)
    elif act == "unban":
        await lift_ban(connection, moderator_id, player_id, steps)
    else:
        await _refund(connection, moderator_id, player_id)


async def lift_ban(connection: Connection, moderator_id: str, player_id: str, steps: Steps) -> None:
    """Does nothing to a player who isn't banned."""
    if (status := await standing.lock_standing(connection, player_id)).is_banned:
        await standing.set_banned(connection, player_id, False, steps)
        await release_names(connection, [player_id])
        await log_act(connection, moderator_id, "unban", player_id)
        if not status.is_erased:
            await leave_memo(connection, player_id, "unbanned")


async def _rename(
    connection: Connection, moderator_id: str, player_id: str, typed: str | None, case_id: int | None = None
) -> None:
    await standing.lock_standing(connection, player_id)
    name = clean_account_name(typed if typed and typed.strip() else f"Player {secrets.randbelow(10**8)}")
    old_name = await standing.impose_name(connection, player_id, name)
    await close_cases_about(connection, player_id, "name")
    await log_act(connection, moderator_id, "rename", player_id, case_id, detail=old_name)


async def _ban(
    connection: Connection, moderator_id: str, player_id: str, reason: str, steps: Steps, case_id: int | None = None
) -> None:
    if not (await standing.lock_standing(connection, player_id)).is_banned:
        await standing.set_banned(connection, player_id, True, steps)
        latest = "SELECT max(id) FROM cases WHERE player_id = $1 AND is_open"
        case_id = case_id or await connection.fetchval(latest, player_id)
        reason = "".join(filter(str.isprintable, " ".join(reason.split())))
        await log_act(connection, moderator_id, "ban", player_id, case_id, detail=reason)
    await close_cases_about(connection, player_id)


async def _refund(connection: Connection, moderator_id: str, cheat_id: str) -> None:
    # The cheat isn't locked, since the end of a race with a victim may hold the victim's rating and wait for them.
    if not (await standing.read_standing(connection, cheat_id)).is_banned:
        raise Refusal(Code.NOT_BANNED, "points are given back only to a banned player's rivals: ban them first")
    if points := (await refund_victims(connection, cheat_id)).points:
        await log_act(connection, moderator_id, "refund", cheat_id, detail=str(points))


def _refuse_own(moderator_id: str, player_id: str) -> None:
    if player_id == moderator_id:
        raise Refusal(Code.NOT_MODERATOR, "whatever is about you is for another moderator")
