"""Which players a name on a series' roster has been. One person may be a guest on each device, and an account too."""

from typing import Final, NamedTuple

from ...base.database import Connection, Pool
from ...players.steps import Joining

ROSTER: Final = """stages JOIN invitations i
ON stages.id = $1 AND i.tournament_id IN (event_id, founding_id) AND (NOT has_left OR i.tournament_id = event_id)"""
"""SQL for the roster of the stage `$1`, as the rows `i`."""

_FIND: Final = f"""
SELECT i.id, i.name, $3 = ANY(code || former_codes) AS is_by_code,
       (SELECT player_id FROM members JOIN entrants USING (tournament_id, player_id)
        WHERE invitation_id = i.id AND tournament_id = event_id),
       EXISTS (SELECT FROM members JOIN players ON players.id = player_id
               WHERE invitation_id = i.id AND banned AND NOT is_disowned),
       EXISTS (SELECT FROM members JOIN entrants USING (tournament_id, player_id)
               WHERE tournament_id = event_id AND player_id = $2 AND invitation_id <> i.id)
FROM {ROSTER}
WHERE $3 = ANY(code || former_codes) OR i.player_id = $2
   OR i.id = ANY(array(SELECT invitation_id FROM members WHERE player_id = $2 AND NOT is_disowned))
ORDER BY is_by_code DESC, (SELECT max(at) FROM members WHERE invitation_id = i.id AND player_id = $2) DESC NULLS LAST
LIMIT 1
"""


class Member(NamedTuple):
    invitation_id: int
    name: str
    is_by_code: bool
    """Otherwise the player has entered under this name before."""
    entered_as: str | None
    """The player who is in this event under this name."""
    is_banned: bool
    is_second_name: bool
    """Whether the player is in this event under another name."""


def has_another_name(account: str) -> str:
    """SQL for whether the account has a name besides `i` on that roster, and so has only borrowed a guest's browser."""
    return f"""EXISTS (
        SELECT FROM invitations own WHERE own.tournament_id = i.tournament_id AND own.id <> i.id AND (
            own.player_id = {account}
            OR own.id = ANY(array(SELECT invitation_id FROM members WHERE player_id = {account}))))"""


async def find_member(database: Pool | Connection, stage_id: str, player_id: str | None, code: str) -> Member | None:
    """The member whose code this is, or else the one whom the player last entered as."""
    row = await database.fetchrow(_FIND, stage_id, player_id, code)
    return Member(*row) if row else None


async def note_member(connection: Connection, event_id: str, player_id: str, member: Member) -> None:
    values = event_id, player_id, member.invitation_id
    await connection.execute(
        "DELETE FROM members WHERE tournament_id = $1 AND (player_id = $2 OR invitation_id = $3)", *values
    )
    await connection.execute("INSERT INTO members VALUES ($1, $2, $3, $4)", *values, member.name)
    await connection.execute("UPDATE invitations SET player_id = $1 WHERE id = $2", *values[1:])


async def pass_to_account(connection: Connection, joining: Joining) -> None:
    """The account then needs no link."""
    statement = f"UPDATE invitations i SET player_id = $2 WHERE player_id = $1 AND NOT {has_another_name('$2')}"
    await connection.execute(statement, joining.guest_id, joining.account_id)


async def forget_members(connection: Connection, player_ids: list[str]) -> None:
    """A roster ties a player to their real name, so it forgets those who delete their accounts."""
    await connection.execute("DELETE FROM invitations WHERE player_id = ANY($1)", player_ids)
    await connection.execute("DELETE FROM members WHERE player_id = ANY($1)", player_ids)
