"""Cases, each of which asks a moderator to look at one player."""

from collections.abc import Mapping
from typing import Final, NamedTuple

import msgspec

from impatience_protocol.ladder import Case

from ..base.database import Connection, Pool
from ..base.ids import no_such
from ..players.steps import Joining
from ..players.store import read_players
from ..races.secrecy import HIDES_FIGURES

_CASES_SHOWN: Final = 100
_SHOWN_FIRST_A_PLAYER: Final = 5

_INSERT: Final = """
INSERT INTO cases (kind, player_id, player_name, race_id, evidence, reporter_id, note, holds_result)
SELECT $1, id, CASE WHEN NOT erased THEN name END, $3, $4, $5, $6, $7 FROM players WHERE id = $2 FOR SHARE
"""
# A report that says nothing new, as after a second tap, only adds to the count of the first.
_REPORT_AGAIN: Final = """
UPDATE cases SET times = times + 1 FROM players
WHERE players.id = $1 AND player_id = $1 AND is_open AND reporter_id = $2 AND race_id IS NOT DISTINCT FROM $3
  AND note = $4 AND player_name = name RETURNING true
"""
_TRADE_AGAIN: Final = """
UPDATE cases SET times = times + 1, race_id = $2, evidence = jsonb_set(evidence, '{races}', (
    SELECT jsonb_agg(DISTINCT race) FROM jsonb_array_elements(evidence->'races' || to_jsonb($4::text[])) race))
WHERE player_id = $1 AND is_open AND kind = 'trading' AND evidence->>'with' = $3
  AND opened_at > now() - interval '1 day' RETURNING true
"""
# A flag on a duel's run has its figures, and so isn't shown while those are secret.
_KEEPS_NO_SECRET: Final = f"""
NOT (evidence <> '{{}}' AND EXISTS (SELECT FROM races WHERE id = race_id AND {HIDES_FIGURES}))
"""
_IS_SHOWN: Final = f"is_open AND {_KEEPS_NO_SECRET}"
# Anyone can make guests, and their results are on no board yet, so flags on them come last. One reporter's many
# reports of one player wait behind everything else, so that they can't crowd the list.
_DOCKET: Final = f"""
SELECT * FROM (
    SELECT cases.*, account, erased, row_number() OVER (PARTITION BY player_id, reporter_id ORDER BY cases.id) AS turn
    FROM cases JOIN players ON players.id = player_id WHERE {_IS_SHOWN} AND player_id <> $1
) waiting WHERE turn <= {_SHOWN_FIRST_A_PLAYER} OR reporter_id IS NOT NULL
ORDER BY turn > {_SHOWN_FIRST_A_PLAYER}, reporter_id IS NULL AND NOT account, reporter_id IS NOT NULL, id
LIMIT {_CASES_SHOWN}
"""
_ABOUT: Final = f"""
SELECT cases.*, erased FROM cases JOIN players ON players.id = player_id WHERE {_IS_SHOWN} AND player_id = $1
ORDER BY cases.id LIMIT {_CASES_SHOWN}
"""
_BEHIND_BAN: Final = f"""
SELECT cases.*, erased FROM cases JOIN players ON players.id = player_id WHERE banned AND {_KEEPS_NO_SECRET}
AND cases.id = (SELECT case_id FROM moderation_log WHERE player_id = $1 AND act = 'ban' ORDER BY id DESC LIMIT 1)
"""


class OpenCase(NamedTuple):
    player_id: str
    held_race_id: str | None


async def file_report(
    pool: Pool, reporter_id: str, player_id: str, race_id: str | None, note: str, evidence: Mapping[str, object]
) -> None:
    """Each report is a case of its own: about the player's play in the race, or with no race, about their name."""
    if not await pool.fetchval(_REPORT_AGAIN, player_id, reporter_id, race_id, note):
        kind = "race" if race_id else "name"
        await pool.execute(_INSERT, kind, player_id, race_id, _json(evidence), reporter_id, note, False)


async def open_case_on_trading(
    connection: Connection, player_id: str, rival_id: str, race_id: str, thrown: list[str]
) -> None:
    """A day's thrown races with one rival gather in one case."""
    if not await connection.fetchval(_TRADE_AGAIN, player_id, race_id, rival_id, thrown):
        evidence = _json({"with": rival_id, "races": thrown})
        await connection.execute(_INSERT, "trading", player_id, race_id, evidence, None, "", False)


async def open_case_on_result(
    connection: Connection, kind: str, player_id: str, race_id: str, evidence: Mapping[str, object], *, holds: bool
) -> None:
    """Each result has a case of its own, so that a dismissal lets through only what the moderator has looked at."""
    await connection.execute(_INSERT, kind, player_id, race_id, _json(evidence), None, "", holds)


async def races_held_by(connection: Connection, case_id: int) -> list[str]:
    """A flag on a run that is played apart also holds the race that places it, which is the one that is rated."""
    row = await connection.fetchrow(
        """SELECT race_id, coalesce(answer_id, (SELECT billing->>'result' FROM races WHERE races.id = race_id))
           FROM cases LEFT JOIN duels ON run_id = race_id WHERE id = $1 AND holds_result""",
        case_id,
    )
    return [race_id for race_id in (row or ()) if race_id]


async def lock_case(connection: Connection, case_id: int) -> OpenCase:
    # A ban locks the player before their cases, so this takes the locks in the same order.
    await connection.execute(
        "SELECT FROM players WHERE id = (SELECT player_id FROM cases WHERE id = $1) FOR NO KEY UPDATE", case_id
    )
    row = await connection.fetchrow("SELECT * FROM cases WHERE id = $1 AND is_open FOR UPDATE", case_id)
    if row is None:
        raise no_such("open case", str(case_id))
    return OpenCase(row["player_id"], row["race_id"] if row["holds_result"] else None)


async def close_case(connection: Connection, case_id: int) -> None:
    await connection.execute("UPDATE cases SET is_open = false, holds_result = false WHERE id = $1", case_id)


async def reopen_holding_cases(connection: Connection, player_ids: list[str]) -> None:
    """A ban closes cases without clearing their results. Once it is lifted, those need a ruling again."""
    await connection.execute("UPDATE cases SET is_open = true WHERE player_id = ANY($1) AND holds_result", player_ids)


async def close_cases_about(connection: Connection, player_id: str, kind: str | None = None) -> None:
    """Closes those of one kind, or else all."""
    await connection.execute(
        "UPDATE cases SET is_open = false WHERE player_id = $1 AND is_open AND kind = coalesce($2, kind)",
        player_id,
        kind,
    )


async def anonymise_cases(connection: Connection, player_ids: list[str]) -> None:
    """The cases by and about players who are being erased stay, without their names."""
    await connection.execute("UPDATE cases SET player_name = NULL WHERE player_id = ANY($1)", player_ids)


async def move_cases(connection: Connection, joining: Joining) -> None:
    """A case goes with its race, so that logging in frees no result that it holds."""
    await connection.execute(
        """UPDATE cases SET player_id = $2, player_name = NULL WHERE player_id = $1 AND race_id = ANY($3)""", *joining
    )


async def waiting_cases(pool: Pool, moderator_id: str) -> tuple[list[Case], int]:
    """Returns the oldest open cases, with flags before reports, and how many are open. No moderator sees their own."""
    return await _read_cases(pool, _DOCKET, moderator_id), await count_waiting_cases(pool, moderator_id)


async def count_waiting_cases(pool: Pool, moderator_id: str) -> int:
    count: int = await pool.fetchval(f"SELECT count(*) FROM cases WHERE {_IS_SHOWN} AND player_id <> $1", moderator_id)
    return count


async def cases_about(pool: Pool, player_id: str) -> list[Case]:
    return await _read_cases(pool, _ABOUT, player_id)


async def case_behind_ban(pool: Pool, player_id: str) -> Case | None:
    return next(iter(await _read_cases(pool, _BEHIND_BAN, player_id)), None)


async def _read_cases(pool: Pool, statement: str, player_id: str) -> list[Case]:
    rows = await pool.fetch(statement, player_id)
    players = await read_players(pool, [row[column] for row in rows for column in ("player_id", "reporter_id")])
    return [
        Case(
            id=str(row["id"]),
            kind=row["kind"],
            player=players[row["player_id"]],
            race=row["race_id"],
            reporter=players.get(row["reporter_id"]),
            note=row["note"],
            evidence=msgspec.Raw(row["evidence"]),
            times=row["times"],
            opened_at=row["opened_at"],
            holds_result=row["holds_result"],
            name=None if row["player_name"] == players[row["player_id"]].name else row["player_name"],
            is_deleted=row["erased"],
        )
        for row in rows
    ]


def _json(evidence: Mapping[str, object]) -> str:
    return msgspec.json.encode(evidence).decode()
