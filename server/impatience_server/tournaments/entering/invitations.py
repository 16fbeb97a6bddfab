"""A tournament's roster: the people whom it expects, each with a personal code. Only organisers may read it."""

from impatience_protocol.clubs import Invitation, InvitationList, RosterPreview

from ...base.database import Connection, Pool
from ...base.errors import Code, Refusal
from ...base.ids import new_id, no_such, read_number
from ...base.limits import MAX_INVITATIONS
from ...base.slices import paced
from ...players.store import read_players
from ..change import TournamentChange
from .pasted_names import PastedNames, name_key


async def read_roster(database: Pool | Connection, tournament_id: str) -> InvitationList:
    rows = await database.fetch(
        """SELECT id, name, code, player_id, coalesce(NOT removed, false)
           FROM invitations LEFT JOIN entrants USING (tournament_id, player_id) WHERE tournament_id = $1 ORDER BY id""",
        tournament_id,
    )
    players = await read_players(database, [row["player_id"] for row in rows if row["player_id"]])
    return InvitationList(
        await database.fetchval("SELECT entry_code FROM tournaments WHERE id = $1", tournament_id),
        [Invitation(str(number), name, code, players.get(user), is_in) for number, name, code, user, is_in in rows],
    )


async def preview(database: Pool | Connection, tournament_id: str, pasted: PastedNames) -> RosterPreview:
    """What adding these names would do. A name that the roster has keeps its code, so a list can be pasted again."""
    rows = await database.fetch("SELECT name FROM invitations WHERE tournament_id = $1", tournament_id)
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
    return RosterPreview(names, list(doubled.values()), pasted.skipped)


async def extend(change: TournamentChange, pasted: PastedNames) -> RosterPreview:
    tournament = change.tournament
    if tournament.previous_id:
        raise Refusal(Code.ENTRIES_CLOSED, "the bracket of a cut takes only those who qualified")
    if not tournament.takes_late_entries(change.now):
        change.require_open()
    if not pasted.names:
        raise Refusal(Code.MALFORMED, "the text has no names: expected one on each line")
    added = await preview(change.connection, tournament.id, pasted)
    await invite(change.connection, tournament.id, added.names)
    return added


async def invite(connection: Connection, tournament_id: str, names: list[str]) -> None:
    await connection.execute(
        """WITH closed AS (UPDATE tournaments SET has_roster = true WHERE id = $1)
           INSERT INTO invitations (tournament_id, name, code) SELECT $1, * FROM unnest($2::text[], $3::text[])""",
        tournament_id,
        names,
        [new_id() for _ in names],
    )


async def strike(change: TournamentChange, typed_id: str) -> None:
    """End a personal code. Whoever has entered by it stays in. With its last name, the roster itself goes."""
    tournament, connection = change.tournament, change.connection
    if not await connection.fetchval(
        "DELETE FROM invitations WHERE tournament_id = $1 AND id = $2 RETURNING true",
        tournament.first_stage_id,
        read_number(typed_id, "invitation"),
    ):
        raise no_such("invitation", typed_id)
    await connection.execute(
        "UPDATE tournaments SET has_roster = EXISTS (SELECT FROM invitations WHERE tournament_id = $1) WHERE id = $1",
        tournament.first_stage_id,
    )
    await change.touch_event()


async def forget_invitations(connection: Connection, player_ids: list[str]) -> None:
    """A roster ties a player to their real name, so it forgets those who delete their accounts."""
    await connection.execute("DELETE FROM invitations WHERE player_id = ANY($1)", player_ids)
