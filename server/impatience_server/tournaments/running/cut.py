"""A cut: the best of an event's first stage go into a bracket, which is its second."""

from datetime import timedelta
from typing import Final

import msgspec
from msgspec.structs import replace

from impatience_engine.tournaments import standings
from impatience_protocol.tournaments import Terms, TournamentStatus

from ...base.chores import Chore, wake_workers
from ...cluster.deadlines import AT_ONCE
from ...races.setbacks import void_races
from ..change import TournamentChange
from ..creation import insert_tournament
from ..record import read_tournament

_REOPEN: Final = """
WITH matches AS (DELETE FROM tournament_matches WHERE tournament_id = $1),
     tallies AS (DELETE FROM tournament_tallies WHERE tournament_id = $1),
     withdrawn AS (DELETE FROM entrants WHERE tournament_id = $1 AND player_id = ANY($2) AND NOT removed)
UPDATE tournaments SET status = 'open', paused = false, started_at = NULL, ended_at = NULL, outline = NULL,
                       checksum = 0, breaks = '[]' WHERE id = $1
"""


async def bracket_under_way(change: TournamentChange) -> TournamentChange | None:
    """The bracket, if it has started and isn't cancelled. No more of its races can be dealt until the change ends."""
    if change.tournament.next_id is None:
        return None
    tournament = await read_tournament(change.connection, change.tournament.next_id)
    if tournament.event is None or tournament.cancelled:
        return None
    bracket = TournamentChange(change.connection, tournament, change.now)
    await bracket.note_deals(list(bracket.live_races()))
    return bracket


async def make_cut(change: TournamentChange) -> None:
    """Keep the bracket's field in step with the results. Once it has started, only a correction can change it."""
    tournament, connection = change.tournament, change.connection
    if tournament.terms.then is None or (tournament.status is not TournamentStatus.OVER and not tournament.next_id):
        return
    has_result = tournament.status is TournamentStatus.OVER and not tournament.cancelled
    field = (await _in_order_of_merit(change))[: tournament.terms.then.top] if has_result else []
    # A ban or an unban, perhaps months later, mustn't call anyone to a bracket that there never was.
    if tournament.next_id is None and (len(field) < 2 or (change.was_over and not change.is_corrected)):
        return
    earlier = await connection.fetchval("SELECT qualifiers FROM tournaments WHERE id = $1", tournament.id)
    if field == earlier and not tournament.cancelled:
        return
    if tournament.next_id and not await _open_for_seeding(change, earlier):
        return
    if change.is_corrected and tournament.next_id:
        change.reasons = dict.fromkeys(set(field) ^ set(earlier), ("reseeded", None)) | change.reasons
    terms = _bracket_terms(change)
    if tournament.next_id is None:
        tournament.next_id = await insert_tournament(
            connection, tournament.organiser_id, terms, previous_id=tournament.id
        )
    # A qualifier who has withdrawn or been removed from the bracket doesn't come back with a correction.
    await connection.execute(
        f"""WITH event AS (UPDATE tournaments SET next_id = $2, qualifiers = $3 WHERE id = $1),
                 bracket AS (UPDATE tournaments SET terms = jsonb_set(terms, '{{starts_at}}', $5),
                              version = version + 1 WHERE id = $2),
                 dropped AS (DELETE FROM entrants WHERE tournament_id = $2 AND player_id <> ALL($3) AND NOT removed),
                 seeded AS (
                     INSERT INTO entrants (tournament_id, player_id, position)
                     SELECT $2, id, seed - 2000 FROM unnest($3::text[]) WITH ORDINALITY AS field (id, seed)
                     WHERE id <> ALL($4) OR id IN (SELECT player_id FROM entrants WHERE tournament_id = $2)
                     ON CONFLICT (tournament_id, player_id) DO UPDATE SET position = excluded.position
                 )
            INSERT INTO tournament_deadlines VALUES ($2, {AT_ONCE})""",
        tournament.id,
        tournament.next_id,
        field,
        earlier,
        msgspec.json.encode(terms.starts_at).decode(),
    )
    change.changed_stages.add(tournament.next_id)
    await wake_workers(connection, Chore.DEALS)


async def _open_for_seeding(change: TournamentChange, qualifiers: list[str]) -> bool:
    """Whether the bracket can be seeded again. After a correction, one that has started is taken back for that."""
    connection = change.connection
    if change.is_corrected and (bracket := await bracket_under_way(change)):
        called = list(bracket.live_races())
        await void_races(connection, called)
        change.changed_races += called
        change.reasons = dict.fromkeys(qualifiers, ("reseeded", None)) | change.reasons
        await connection.execute(_REOPEN, bracket.tournament.id, bracket.event.withdrawn)
        await bracket.log("reseeded")
    statement = "SELECT status = 'open' FROM tournaments WHERE id = $1"
    return bool(await connection.fetchval(statement, change.tournament.next_id))


async def _in_order_of_merit(change: TournamentChange) -> list[str]:
    """Those who played and are still there to play on. Between equals, the higher seed comes first."""
    rows = await change.connection.fetch(
        """SELECT player_id FROM entrants JOIN players ON id = player_id
           WHERE tournament_id = $1 AND NOT (removed OR banned)""",
        change.tournament.id,
    )
    eligible = {player_id for (player_id,) in rows} - set(change.event.withdrawn)
    return [row.player for row in standings(change.event) if row.player in eligible and not row.is_absent]


def _bracket_terms(change: TournamentChange) -> Terms:
    """While a correction has the event running again, its bracket has no start time."""
    tournament, terms = change.tournament, change.tournament.terms
    assert terms.then
    starts_at = change.now + timedelta(seconds=0 if tournament.cancelled else terms.break_s)
    return replace(
        terms,
        format=terms.then.format,
        best_of=terms.then.best_of or terms.best_of,
        max_entrants=terms.then.top,
        starts_at=starts_at if tournament.status is TournamentStatus.OVER else None,
        seeding="organiser",
        check_in=False,
        third_place=False,
        rounds=None,
        duration_s=None,
        then=None,
        repeat=None,
    )
