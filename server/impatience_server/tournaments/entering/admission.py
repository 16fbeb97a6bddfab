"""Who may enter: the entry code, personal codes, and the closed field of a cut. No message repeats a code."""

import secrets
import unicodedata

from impatience_protocol.clubs import Invitee

from ...base.database import Connection, Pool
from ...base.errors import Code, Refusal
from ...base.ids import no_such
from ..change import TournamentChange


def code_key(typed: str | None) -> str:
    """Forgive letter case, and spaces, whether they can be seen or not."""
    folded = unicodedata.normalize("NFKC", typed or "").casefold()
    return "".join(letter for letter in folded if letter.isprintable() and not letter.isspace())


async def check_code(database: Pool | Connection, tournament_id: str, player_id: str, typed: str | None) -> Invitee:
    """Refuse a code that wouldn't admit this player. Organisers can read the codes, so they need none."""
    key = code_key(typed)
    row = await database.fetchrow(
        """SELECT entry_code, invitations.name, invitations.player_id,
                  NOT has_roster AND entry_code IS NULL OR (SELECT $2 = ANY(organisers) FROM stages WHERE id = $1)
                  OR EXISTS (SELECT FROM entrants e WHERE e.tournament_id = $1 AND e.player_id = $2)
           FROM tournaments LEFT JOIN invitations ON tournament_id = $1 AND code = $3 WHERE tournaments.id = $1""",
        tournament_id,
        player_id,
        key,
    )
    if row is None:
        raise no_such("tournament", tournament_id)
    entry_code, name, used_by, needs_none = row
    if name and used_by in (None, player_id):
        return Invitee(name)
    if needs_none or (entry_code and secrets.compare_digest(code_key(entry_code).encode(), key.encode())):
        return Invitee(None)
    if not key:
        raise Refusal(Code.NEEDS_CODE, "entering this tournament takes a code: ask its organiser")
    if name:
        raise Refusal(Code.CODE_USED, "another player has used that personal code: ask the organiser for a new one")
    raise Refusal(Code.WRONG_CODE, "that is neither the entry code nor a personal one")


async def admit(change: TournamentChange, player_id: str, typed: str | None) -> None:
    """Use up a personal code, unless the player has used one already. A refusal later in the change gives it back."""
    tournament, connection = change.tournament, change.connection
    if tournament.previous_id and not await connection.fetchval(
        "SELECT $2 = ANY(qualifiers) FROM tournaments WHERE id = $1", tournament.previous_id, player_id
    ):
        raise Refusal(Code.ENTRIES_CLOSED, "the bracket of a cut takes only those who qualified")
    if tournament.needs_code and (await check_code(connection, tournament.id, player_id, typed)).name:
        await connection.execute(
            """UPDATE invitations SET player_id = $2 WHERE tournament_id = $1 AND code = $3
               AND NOT EXISTS (SELECT FROM invitations WHERE tournament_id = $1 AND player_id = $2)""",
            tournament.id,
            player_id,
            code_key(typed),
        )
