"""A series' roster: the people whom it expects, each with a personal code. Only organisers may read it."""

from typing import Final

from impatience_protocol.clubs import Invitation, InvitationList, RosterPreview

from ...base.database import Connection, Pool
from ...base.errors import Code, Refusal
from ...base.ids import new_id, no_such, read_number
from ...base.limits import MAX_INVITATIONS
from ...base.slices import paced
from ...players.store import read_players
from ..change import TournamentChange
from .members import ROSTER
from .pasted_names import PastedNames, name_key

_RENEW: Final = f"""
WITH named AS (SELECT i.id FROM {ROSTER} WHERE i.id = $2),
     users AS (UPDATE members SET is_disowned = true WHERE invitation_id IN (SELECT id FROM named))
UPDATE invitations SET code = $3, former_codes = '{{}}', player_id = NULL WHERE id IN (SELECT id FROM named)
RETURNING true
"""


async def read_roster(database: Pool | Connection, tournament_id: str) -> InvitationList:
    rows = await database.fetch(
        f"""SELECT i.id, i.name, code, m.player_id, coalesce(NOT removed, false) FROM {ROSTER}
            LEFT JOIN members m ON (m.invitation_id, m.tournament_id) = (i.id, event_id)
            LEFT JOIN entrants e ON (e.tournament_id, e.player_id) = (event_id, m.player_id) ORDER BY i.id""",
        tournament_id,
    )
    players = await read_players(database, [row["player_id"] for row in rows if row["player_id"]])
    [(entry_code, is_closed)] = await database.fetch(
        "SELECT entry_code, has_roster FROM tournaments WHERE id = $1", tournament_id
    )
    return InvitationList(
        entry_code,
        [Invitation(str(number), name, code, players.get(user), is_in) for number, name, code, user, is_in in rows],
        is_closed=is_closed,
    )


async def preview(database: Pool | Connection, tournament_id: str, pasted: PastedNames) -> RosterPreview:
    """What adding these names would do. A name that the roster has keeps its code, so a list can be pasted again."""
    rows = await database.fetch(f"SELECT i.name FROM {ROSTER}", tournament_id)
    known = {name_key(name): name async for (name,) in paced(rows)}
    names, doubled = [], {}
    async for name in paced(pasted.names):
        if (key := name_key(name)) in known:
            doubled[key] = known[key]
        else:
            known[key] = name
            names.append(name)
    if len(known) > MAX_INVITATIONS:
        message = f"a roster holds {MAX_INVITATIONS} names, and this would make {len(known)}"
        raise Refusal(Code.TOO_MANY, message, limit=MAX_INVITATIONS)
    return RosterPreview(names, list(doubled.values()), pasted.skipped, pasted.table)


async def extend(change: TournamentChange, pasted: PastedNames) -> RosterPreview:
    tournament = change.tournament
    if tournament.previous_id:
        raise Refusal(Code.ENTRIES_CLOSED, "the bracket of a cut takes only those who qualified")
    if not tournament.takes_late_entries(change.now):
        change.require_open()
    if not pasted.names:
        raise Refusal(Code.MALFORMED, "the text has no names: expected one on each line")
    added = await preview(change.connection, tournament.id, pasted)
    await change.connection.execute(
        "INSERT INTO invitations (tournament_id, name, code) SELECT $1, * FROM unnest($2::text[], $3::text[])",
        tournament.founding_id,
        added.names,
        [new_id() for _ in added.names],
    )
    await set_closed(change, True)
    return added


async def strike(change: TournamentChange, typed_id: str) -> None:
    """End a personal code in the whole series. Whoever has entered by it stays in, and the event stays closed."""
    if not await change.connection.fetchval(
        f"DELETE FROM invitations WHERE id IN (SELECT i.id FROM {ROSTER} WHERE i.id = $2) RETURNING true",
        change.tournament.id,
        read_number(typed_id, "invitation"),
    ):
        raise no_such("invitation", typed_id)
    await change.touch_event()


async def renew(change: TournamentChange, typed_id: str) -> None:
    """Give a name a new code, and stop knowing the players who have used it. They keep their entries until claimed."""
    if not await change.connection.fetchval(
        _RENEW, change.tournament.id, read_number(typed_id, "invitation"), new_id()
    ):
        raise no_such("invitation", typed_id)
    await change.touch_event()


async def set_closed(change: TournamentChange, is_closed: bool) -> None:
    """Whether the roster keeps strangers out of this event, and out of those that are waiting to follow it."""
    rows = await change.connection.fetch(
        """UPDATE tournaments SET has_roster = $2 WHERE has_roster <> $2 AND (id = $1 OR founding_id = $3
               AND status = 'open' AND created_at > (SELECT created_at FROM tournaments WHERE id = $1)) RETURNING id""",
        change.tournament.first_stage_id,
        is_closed,
        change.tournament.founding_id,
    )
    await change.touch_stages("event_id = ANY($1)", [event_id for (event_id,) in rows])
