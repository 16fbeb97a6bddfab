"""Who may enter: the entry code, personal codes, and the closed field of a cut. No message repeats a code."""

import secrets
from typing import Final, NamedTuple

from impatience_protocol.clubs import Entry, Invitee

from ...base.database import Connection, Pool
from ...base.errors import Code, Refusal
from ...base.ids import no_such
from ..change import TournamentChange
from ..terms import code_key
from . import entries
from .handover import hand_over, log_move, stays_with_account
from .members import Member, find_member, note_member

_DOOR: Final = """
SELECT entry_code, has_roster, coalesce($2 = ANY(organisers), false),
       EXISTS (SELECT FROM entrants e WHERE e.tournament_id = $1 AND e.player_id = $2),
       status = 'open' AND previous_id IS NULL,
       EXISTS (SELECT FROM tournaments stage WHERE coalesce(previous_id, id) = event_id AND status <> 'over')
FROM tournaments JOIN stages USING (id) WHERE id = $1
"""
_NEXT_EVENT: Final = """
SELECT next.id FROM stages JOIN tournaments next ON coalesce(next.founding_id, next.id) = stages.founding_id
WHERE stages.id = $1 AND status = 'open' AND previous_id IS NULL
ORDER BY (terms->>'starts_at')::timestamptz, created_at DESC LIMIT 1
"""


class _Verdict(NamedTuple):
    member: Member | None
    is_open: bool
    binds: bool = False
    """Whether entering makes the player that member in this event."""
    holder_id: str | None = None
    """Another player who is that member in this event, unless all its stages are over."""


async def check_code(database: Pool | Connection, tournament_id: str, player_id: str | None, entry: Entry) -> Invitee:
    """Refuse a code that wouldn't admit this player, and say whose it is."""
    member, is_open, _, holder_id = await _judge(database, tournament_id, player_id, entry)
    if member is None:
        return Invitee(None)
    next_id = None if is_open else await database.fetchval(_NEXT_EVENT, tournament_id)
    needs_login = bool(holder_id and not is_open and await stays_with_account(database, tournament_id, holder_id))
    return Invitee(member.name, is_entered_elsewhere=holder_id is not None, needs_login=needs_login, next=next_id)


async def admit(change: TournamentChange, player_id: str, entry: Entry) -> None:
    """Enter the player, as the member whom their code or their earlier entries make them."""
    tournament, connection = change.tournament, change.connection
    member, is_open, binds, holder_id = await _judge(connection, tournament.id, player_id, entry)
    takes_entries = is_open or tournament.takes_late_entries(change.now)
    if member and holder_id and (binds or not is_open):
        await hand_over(change, holder_id, player_id)
        change.reasons[holder_id] = ("moved", None)
        if not is_open:
            await log_move(change, player_id)
    if member and binds and (holder_id or takes_entries):
        await note_member(connection, tournament.first_stage_id, player_id, member)
    # A claim that is sent again, as after a lost reply, finds the entry where it should be.
    if member and entry.claim and not is_open and (holder_id or (member.entered_as == player_id and not takes_entries)):
        return
    if tournament.previous_id:
        qualified = "SELECT $2 = ANY(qualifiers) FROM tournaments WHERE id = $1"
        if not await connection.fetchval(qualified, tournament.previous_id, player_id):
            raise Refusal(Code.ENTRIES_CLOSED, "the bracket of a cut takes only those who qualified")
    await entries.enter(change, player_id)


async def _judge(database: Pool | Connection, tournament_id: str, player_id: str | None, entry: Entry) -> _Verdict:
    if (row := await database.fetchrow(_DOOR, tournament_id, player_id)) is None:
        raise no_such("tournament", tournament_id)
    entry_code, has_roster, is_organiser, is_entered, is_open, is_unfinished = row
    key = code_key(entry.code)
    has_entry_code = bool(entry_code) and secrets.compare_digest(code_key(entry_code).encode(), key.encode())
    needs_no_other = is_organiser or is_entered or has_entry_code or not (has_roster or entry_code)
    member = await find_member(database, tournament_id, player_id, key)
    if member and not member.is_banned and (entry.claim or member.entered_as in (None, player_id)):
        # Organisers can read every code, so holding one says nothing of who they are.
        is_theirs = entry.claim or not (is_organiser and member.is_by_code)
        holder_id = member.entered_as if is_unfinished and member.entered_as != player_id else None
        return _Verdict(member, is_open, is_theirs and not member.is_second_name, holder_id)
    if needs_no_other:
        return _Verdict(None, is_open)
    if member:
        message = "another player has entered by that personal code: send claim to take their place"
        raise Refusal(Code.CODE_USED, "ask the organiser for a new personal code" if member.is_banned else message)
    if not key:
        raise Refusal(Code.NEEDS_CODE, "entering this tournament takes a code: ask its organiser")
    raise Refusal(Code.WRONG_CODE, "that is neither the entry code nor a personal one")
