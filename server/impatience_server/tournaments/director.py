"""Running tournaments. Each change is one transaction under the tournament's lock, which any node may run."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from typing import Final

import msgspec

from impatience_engine import tournaments as formats
from impatience_engine.tournaments import Match, SwissField
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Terms, TournamentStatus

from ..background import Background, logging_failure
from ..database import Connection, Pool
from ..errors import Code, Refusal
from ..ids import new_id, no_such
from ..limits import MAX_OPEN_TOURNAMENTS, TOURNAMENT_LIFE
from ..lobby.queue import Queue, drop_seeks
from ..players.store import read_players
from ..races.deadlines import Deadlines
from ..races.race import RaceRecord
from ..races.rooms import new_tournament_race
from ..races.rows import insert_race, read_races
from ..races.store import Races
from .news import News
from .pairing import pair_elsewhere
from .record import read_tournament, save_tournament
from .sitting import Sitting

_LOCK: Final = "SELECT clock_timestamp() FROM tournaments WHERE id = $1 FOR NO KEY UPDATE"
_PAIRED_IN_PLACE_UP_TO: Final = 32
_PAIR_AGAIN_AFTER: Final = timedelta(seconds=10)
"""In case the node that was pairing has died."""


class Director:
    def __init__(
        self, pool: Pool, races: Races, queue: Queue, news: News, deadlines: Deadlines, background: Background
    ) -> None:
        self._pool = pool
        self._races = races
        self._queue = queue
        self._news = news
        self._deadlines = deadlines
        self._background = background
        self._being_paired: set[str] = set()

    async def create(self, organiser: Player, terms: Terms, is_capped: bool) -> str:
        tournament_id = new_id()
        async with self._pool.acquire() as connection, connection.transaction():
            if is_capped:
                await _check_cap(connection, organiser.id)
            await connection.execute(
                """WITH made AS (INSERT INTO tournaments (id, organiser_id, terms, listed, status)
                                 VALUES ($1, $2, $3, $4, 'open'))
                   INSERT INTO tournament_deadlines VALUES ($1, now())""",
                *(tournament_id, organiser.id, msgspec.json.encode(terms).decode(), not terms.private),
            )
        return tournament_id

    @asynccontextmanager
    async def changing(self, tournament_id: str) -> AsyncIterator[Sitting]:
        """Lock a tournament and bring it up to date. On the way out, all that follows is done, saved and told."""
        async with self._pool.acquire() as connection, connection.transaction():
            if not (now := await connection.fetchval(_LOCK, tournament_id)):
                raise no_such("tournament", tournament_id)
            sitting = Sitting(connection, await read_tournament(connection, tournament_id), now)
            await _catch_up(sitting)
            yield sitting
            field = _pair_if_small(sitting)
            withdrawn = sitting.tournament.event.withdrawn if sitting.tournament.event else []
            aborted = [
                await self._races.set_aside(connection, race_id, withdrawn) for race_id in await _set_aside(sitting)
            ]
            dealt = await _deal(sitting)
            due_at = await _save(sitting, is_pairing=field is not None)
        for race in aborted:
            self._races.announce(race)
        for race in dealt:
            self._queue.call_to(race)
        self._news.announce(tournament_id, sitting.tournament.version)
        if due_at:
            self._deadlines.expect(int(due_at.timestamp() * 1000))
        if field and tournament_id not in self._being_paired:
            self._being_paired.add(tournament_id)
            self._background.start(self._pair(tournament_id, field))

    async def advance(self, tournament_id: str) -> None:
        async with self.changing(tournament_id):
            pass

    async def delete_unplayed(self) -> None:
        await self._pool.execute(
            "DELETE FROM tournaments WHERE started_at IS NULL AND ended_at < now() - $1::interval", TOURNAMENT_LIFE
        )

    async def _pair(self, tournament_id: str, field: SwissField) -> None:
        with logging_failure("pairing"):
            try:
                pairs = await pair_elsewhere(field)
            finally:
                self._being_paired.discard(tournament_id)
            async with self.changing(tournament_id) as sitting:
                # Another node may have been quicker, or someone may have withdrawn.
                if _field_to_pair(sitting) == field:
                    formats.add_round(sitting.event, pairs)


async def _catch_up(sitting: Sitting) -> None:
    rows = await sitting.connection.fetch(
        "DELETE FROM tournament_deadlines WHERE tournament_id = $1 RETURNING race_id", sitting.tournament.id
    )
    ended = await read_races(sitting.connection, [race_id for (race_id,) in rows if race_id])
    for race in sorted(ended, key=lambda race: race.ended_at or sitting.now):
        sitting.take_result(race)
    await sitting.do_what_time_decides()
    _move_on(sitting)


def _move_on(sitting: Sitting) -> list[Match]:
    """Returns the matches that need a race."""
    tournament = sitting.tournament
    if tournament.event is None or tournament.cancelled:
        return []
    if tournament.closes_at and sitting.now >= tournament.closes_at and not tournament.event.is_over:
        formats.close(tournament.event)
    due = formats.advance(tournament.event, tournament.paused)
    tournament.status = TournamentStatus.OVER if tournament.event.is_over else TournamentStatus.RUNNING
    tournament.ended_at = (tournament.ended_at or sitting.now) if tournament.event.is_over else None
    tournament.paused = tournament.paused and not tournament.event.is_over
    return [] if tournament.paused else due


def _field_to_pair(sitting: Sitting) -> SwissField | None:
    _move_on(sitting)
    is_going = sitting.tournament.status is TournamentStatus.RUNNING and not sitting.tournament.paused
    return formats.pairing_wanted(sitting.event) if is_going else None


def _pair_if_small(sitting: Sitting) -> SwissField | None:
    """Returns a field that is too large to pair here."""
    while (field := _field_to_pair(sitting)) and len(sitting.event.entrants) <= _PAIRED_IN_PLACE_UP_TO:
        formats.add_round(sitting.event, formats.pair_swiss(field))
    return field


async def _set_aside(sitting: Sitting) -> list[str]:
    """Lock the races that no longer count."""
    race_ids = sorted(sitting.live_at_first.keys() - sitting.live_races().keys())
    if len(race_ids) > 1:
        # The journal locks the seats of many races in key order. Going race by race would deadlock with it.
        for rows in ("races WHERE id", "seats WHERE race_id"):
            await sitting.connection.execute(f"SELECT FROM {rows} = ANY($1) ORDER BY id FOR NO KEY UPDATE", race_ids)
    return race_ids


async def _deal(sitting: Sitting) -> list[RaceRecord]:
    if not (due := _move_on(sitting)):
        return []
    connection, tournament = sitting.connection, sitting.tournament
    players = await read_players(connection, [player for match in due for player in match.players if player])
    races = []
    for match in due:
        rivals = [players[player] for player in match.players if player]
        races.append(new_tournament_race(tournament.id, tournament.terms, rivals, sitting.now))
        await insert_race(connection, races[-1])
        formats.race_started(sitting.event, match.id, races[-1].id)
    await drop_seeks(connection, list(players))
    return races


async def _save(sitting: Sitting, is_pairing: bool) -> datetime | None:
    """Returns the next deadline."""
    tournament = sitting.tournament
    await save_tournament(sitting.connection, tournament)
    if tournament.status is TournamentStatus.OVER:
        return None
    times = [tournament.expires_at, tournament.closes_at, None if tournament.started_at else tournament.starts_at]
    times.append(sitting.now + _PAIR_AGAIN_AFTER if is_pairing else None)
    due_at = min(time for time in times if time and time > sitting.now)
    await sitting.connection.execute("INSERT INTO tournament_deadlines VALUES ($1, $2)", tournament.id, due_at)
    return due_at


async def _check_cap(connection: Connection, organiser_id: str) -> None:
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", organiser_id)
    statement = "SELECT count(*) FROM tournaments WHERE organiser_id = $1 AND status <> 'over'"
    if await connection.fetchval(statement, organiser_id) >= MAX_OPEN_TOURNAMENTS:
        raise Refusal(Code.TOO_MANY_ROOMS, f"you have {MAX_OPEN_TOURNAMENTS} tournaments going: finish or cancel one")
