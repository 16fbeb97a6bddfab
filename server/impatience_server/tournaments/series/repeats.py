"""Running an event again in the same series: when an organiser asks, or by itself every week or month."""

from datetime import datetime
from typing import Final

from msgspec.structs import replace

from impatience_protocol.tournaments import Terms, TournamentStatus

from ...base.errors import Code, Refusal
from ...base.ids import new_id
from ...base.limits import FURTHEST_START, MAX_EVENTS_A_SERIES
from ...players.reach import CAN_COME_BACK
from ..change import TournamentChange
from ..creation import check_open_tournament_limit, insert_tournament
from .recurrence import next_start

_MOST_MISSED: Final = 3
"""A series that nobody comes to stops repeating after this many events in a row."""


async def copy(change: TournamentChange, maker_id: str, is_capped: bool) -> str:
    """Whoever asks is the copy's maker, for as long as they are on the team of the series."""
    await _join_series(change)
    if is_capped:
        await check_open_tournament_limit(change.connection, maker_id)
    terms = replace(change.tournament.terms, starts_at=None, repeat=None)
    return await _add_to_series(change, maker_id, terms)


async def repeat_if_due(change: TournamentChange, is_capped: bool) -> None:
    """Make the next event once this one has started, or has been called off for want of entrants."""
    tournament, connection, terms = change.tournament, change.connection, change.tournament.terms
    if tournament.repeats_from is None or tournament.status is TournamentStatus.OPEN:
        return
    first = tournament.repeats_from
    await stop_repeating(change)
    assert terms.repeat
    assert terms.starts_at
    starts_at = next_start(first, terms.repeat, terms.time_zone, max(terms.starts_at, change.now))
    if starts_at > change.now + FURTHEST_START or await _is_abandoned(change):
        await change.log("not_repeated")
        return
    await _join_series(change)
    try:
        if is_capped:
            await check_open_tournament_limit(connection, tournament.organiser_id)
        await _add_to_series(change, tournament.organiser_id, replace(terms, starts_at=starts_at), first)
    except Refusal:
        await change.log("not_repeated")


async def stop_repeating(change: TournamentChange) -> None:
    change.tournament.repeats_from = None
    await change.connection.execute("UPDATE tournaments SET repeats_from = NULL WHERE id = $1", change.tournament.id)


async def _is_abandoned(change: TournamentChange) -> bool:
    """Whether its maker can no longer log in, or nobody has come for some time."""
    tournament = change.tournament
    [(has_maker, missed)] = await change.connection.fetch(
        f"""SELECT (SELECT {CAN_COME_BACK} FROM players WHERE id = $1),
                  (SELECT count(*) FILTER (WHERE cancelled AND started_at IS NULL OR status = 'over' AND NOT EXISTS (
                       SELECT FROM entrants WHERE tournament_id = latest.id
                   )) FROM (
                       SELECT * FROM tournaments WHERE series_id = $2 AND previous_id IS NULL AND id <> $3
                       ORDER BY created_at DESC LIMIT $4) latest)""",
        tournament.organiser_id,
        tournament.series_id,
        tournament.id,
        _MOST_MISSED - 1,
    )
    is_missed = not (tournament.event and tournament.event.entrants)
    return not has_maker or (is_missed and missed == _MOST_MISSED - 1)


async def _join_series(change: TournamentChange) -> None:
    """The first event of a series learns of the series only when there is a second."""
    tournament = change.tournament
    if tournament.series_id is None:
        tournament.series_id = new_id()
        statement = "UPDATE tournaments SET series_id = $2 WHERE id = $1"
        await change.connection.execute(statement, tournament.id, tournament.series_id)
        await change.touch_event()


async def _add_to_series(
    change: TournamentChange, maker_id: str, terms: Terms, repeats_from: datetime | None = None
) -> str:
    tournament, connection = change.tournament, change.connection
    statement = "SELECT count(*) FROM tournaments WHERE series_id = $1 AND previous_id IS NULL"
    if await connection.fetchval(statement, tournament.series_id) >= MAX_EVENTS_A_SERIES:
        raise Refusal(
            Code.TOO_MANY, f"a series holds {MAX_EVENTS_A_SERIES} events: begin a new one", limit=MAX_EVENTS_A_SERIES
        )
    [(entry_code, has_roster)] = await connection.fetch(
        "SELECT entry_code, has_roster FROM tournaments WHERE id = $1", tournament.id
    )
    made = await insert_tournament(
        connection,
        maker_id,
        terms,
        entry_code=entry_code,
        series_id=tournament.series_id,
        founding_id=tournament.founding_id,
        repeats_from=repeats_from,
    )
    await connection.execute("UPDATE tournaments SET has_roster = $2 WHERE id = $1", made, has_roster)
    return made
