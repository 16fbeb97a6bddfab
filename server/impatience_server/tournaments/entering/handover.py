"""Moving an entry to the same person on another device, or to their account.

The heir takes the place of the former player throughout the event, as if they had entered it themselves.
"""

from typing import Final

from impatience_engine import tournaments as engine

from ...base.database import Connection, Pool
from ...base.errors import Code, Refusal
from ...cluster.deadlines import AT_ONCE
from ...lobby.calls import CALL
from ...messaging.inbox import forward
from ...moderation.cases import move_cases
from ...players.steps import Joining
from ...races.joining import hand_over_seats, lock_for_handover
from ...spectating.keys import refuse_entry_to_key_maker
from ..announcements import ANNOUNCEMENT
from ..change import TournamentChange
from ..record import read_tournament, save_tournament
from ..storage import EventCopy
from .check_in import CHECK_IN
from .members import has_another_name

_MOST_MOVED_AT_LOGIN: Final = 8
"""The other entries move by their deadlines, a moment later."""

_BOTH: Final = """
SELECT holder.bot <> heir.bot, holder.banned OR heir.banned OR heir.erased,
       EXISTS (SELECT FROM entrants WHERE tournament_id = ANY($1) AND player_id = $3)
FROM players holder, players heir WHERE holder.id = $2 AND heir.id = $3
"""
_STAYS_WITH_ACCOUNT: Final = """
SELECT account AND ((terms->'rated')::boolean IS TRUE OR NOT EXISTS (
    SELECT FROM members WHERE tournament_id = coalesce(previous_id, t.id) AND player_id = $2 AND is_disowned))
FROM tournaments t, players WHERE t.id = $1 AND players.id = $2
"""
_TAKE_LOGGED_MOVES: Final = """
DELETE FROM tournament_log WHERE tournament_id = $1 AND entry->>'act' = 'moved' AND entry->>'player' = $2
RETURNING (entry->'count')::int
"""
# Before the start, the heir may have an entry or a name already, which gives way. A removal outlasts it.
_MAKE_ROOM: Final = """
WITH entry AS (DELETE FROM entrants WHERE tournament_id = ANY($1) AND player_id = $3 RETURNING removed), name AS (
    DELETE FROM members WHERE tournament_id = ANY($1) AND player_id = $3
    AND EXISTS (SELECT FROM members WHERE tournament_id = ANY($1) AND player_id = $2)
)
UPDATE entrants SET removed = true FROM entry WHERE tournament_id = ANY($1) AND player_id = $2 AND entry.removed
"""
_OWN: Final = "tournament_id = ANY($1) AND player_id = $2"
_MOVE: Final = f"""
WITH entries AS (UPDATE entrants SET player_id = $3, heir_id = NULL WHERE {_OWN}),
     names AS (UPDATE members SET player_id = $3 WHERE {_OWN}),
     places AS (UPDATE placings SET player_id = $3 WHERE {_OWN}),
     log AS (
         UPDATE tournament_log SET entry = replace(entry::text, $4, $5)::jsonb
         WHERE tournament_id = ANY($1) AND strpos(entry::text, $4) > 0
     ), screens AS (
         UPDATE pictures SET picture = convert_to(replace(convert_from(picture, 'UTF8'), $4, $5), 'UTF8')
         WHERE tournament_id = ANY($1) AND strpos(convert_from(picture, 'UTF8'), $4) > 0
     )
UPDATE tournaments SET qualifiers = array_replace(qualifiers, $2, $3) WHERE id = ANY($1)
"""
_NAME_HEIR: Final = f"""
WITH marked AS (
    UPDATE entrants SET heir_id = $2 FROM stages
    WHERE player_id = $1 AND stages.id = tournament_id
      AND NOT EXISTS (SELECT FROM entrants own WHERE own.tournament_id = event_id AND own.player_id = $2)
      AND NOT EXISTS (SELECT FROM members JOIN invitations i ON i.id = invitation_id
                      WHERE members.tournament_id = event_id AND members.player_id = $1 AND {has_another_name("$2")})
    RETURNING tournament_id
)
INSERT INTO tournament_deadlines SELECT tournament_id, {AT_ONCE} FROM marked
"""
_WAKE_FINISHED: Final = f"""
INSERT INTO tournament_deadlines SELECT id, {AT_ONCE} FROM tournaments
WHERE id = ANY(array(SELECT tournament_id FROM entrants WHERE heir_id IS NOT NULL)) AND status = 'over'
"""
_AWAITING_HEIRS: Final = f"""
SELECT id FROM entrants JOIN tournaments ON id = tournament_id
WHERE player_id = $1 AND heir_id IS NOT NULL AND status <> 'over' ORDER BY entered_at DESC LIMIT {_MOST_MOVED_AT_LOGIN}
"""


async def hand_over(change: TournamentChange, player_id: str, heir_id: str) -> None:
    """Moves the entry in both stages, with its seed, its results and its races. A refusal changes nothing."""
    tournament, connection = change.tournament, change.connection
    other_id = tournament.previous_id or tournament.next_id
    stage_ids = [tournament.id, *filter(None, [other_id])]
    race_ids, unfinished = await lock_for_handover(connection, stage_ids, player_id, heir_id)
    await _refuse_unfit_heir(change, stage_ids, player_id, heir_id)
    await hand_over_seats(connection, race_ids, unfinished, player_id, heir_id)
    await move_cases(connection, Joining(player_id, heir_id, race_ids))
    await connection.execute(_MAKE_ROOM, stage_ids, player_id, heir_id)
    await connection.execute(_MOVE, stage_ids, player_id, heir_id, f'"{player_id}"', f'"{heir_id}"')
    for kind, subjects in ((CALL, unfinished), (CHECK_IN, stage_ids), (ANNOUNCEMENT, stage_ids)):
        await forward(connection, player_id, heir_id, kind, subjects)
    if tournament.event:
        engine.substitute(tournament.event, player_id, heir_id)
    if other_id:
        other = await read_tournament(connection, other_id, copy := EventCopy())
        if other.event:
            engine.substitute(other.event, player_id, heir_id)
        await save_tournament(connection, other, copy)
    if player_id in change.reasons:
        change.reasons[heir_id] = change.reasons.pop(player_id)
    change.changed_stages.update(stage_ids)
    change.changed_races += unfinished


async def _refuse_unfit_heir(change: TournamentChange, stage_ids: list[str], player_id: str, heir_id: str) -> None:
    tournament, connection = change.tournament, change.connection
    [(is_of_other_sort, is_barred, is_entered)] = await connection.fetch(_BOTH, stage_ids, player_id, heir_id)
    if is_barred:
        raise Refusal(Code.BANNED, "an entry can't move to or from a player who is banned")
    await refuse_entry_to_key_maker(connection, tournament.first_stage_id, heir_id)
    if not (tournament.started_at or tournament.previous_id):
        return
    if is_entered:
        raise Refusal(Code.ALREADY_ENTERED, "you have an entry of your own in this tournament, and can't take a second")
    if await stays_with_account(connection, tournament.id, player_id):
        raise Refusal(Code.ENTRY_OF_ACCOUNT, "that member plays this tournament with an account: log in to it")
    if is_of_other_sort:
        raise Refusal(Code.CODE_USED, "after the start, an entry can't move between a bot and a person")


async def stays_with_account(database: Pool | Connection, stage_id: str, player_id: str) -> bool:
    """An account can be reached from any device, so after the start it keeps its entry.

    A new link overrules that, since the account may be an impostor's. Rated races never change hands.
    """
    return bool(await database.fetchval(_STAYS_WITH_ACCOUNT, stage_id, player_id))


async def log_move(change: TournamentChange, heir_id: str) -> None:
    """An entry has one line of the log, which counts its moves, so nobody can fill the log by moving to and fro."""
    earlier = await change.connection.fetchval(_TAKE_LOGGED_MOVES, change.tournament.id, heir_id)
    await change.log("moved", heir_id, count=(earlier or 0) + 1)


async def name_heir(connection: Connection, joining: Joining) -> None:
    """A login takes no tournament's lock. It marks the guest's entries, and `hand_over_to_heirs` does the rest."""
    await connection.execute(_NAME_HEIR, joining.guest_id, joining.account_id)


async def stages_awaiting_heir(pool: Pool, guest_id: str) -> list[str]:
    """The unfinished stages in which the guest's entry is yet to move to their account."""
    return [stage_id for (stage_id,) in await pool.fetch(_AWAITING_HEIRS, guest_id)]


async def wake_finished_stages_with_heirs(pool: Pool) -> None:
    """An older node takes a login's deadline and moves nothing, and a finished stage would never get another."""
    await pool.execute(_WAKE_FINISHED)


async def hand_over_to_heirs(change: TournamentChange) -> None:
    """An entry whose player is in a race moves when that ends. One that can never move stays with the guest."""
    connection, stage_id = change.connection, change.tournament.id
    marked = "tournament_id = $1 AND heir_id IS NOT NULL"
    rows = await connection.fetch(f"SELECT player_id, heir_id FROM entrants WHERE {marked}", stage_id)
    for player_id, heir_id in rows:
        try:
            await hand_over(change, player_id, heir_id)
        except Refusal as refusal:
            if refusal.code is not Code.ENTRY_IN_RACE:
                statement = f"UPDATE entrants SET heir_id = NULL WHERE {marked} AND player_id = $2"
                await connection.execute(statement, stage_id, player_id)
