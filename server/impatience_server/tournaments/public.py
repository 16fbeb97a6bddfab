"""What the world may know of tournaments."""

import time
from bisect import bisect_left
from collections.abc import Container
from typing import Any, Final

import msgspec
from msgspec.structs import asdict, replace

from impatience_engine import tournaments as formats
from impatience_engine.tournaments import Event
from impatience_protocol.tournaments import Entrant, LogEntry, Match, Standing, Summary, Tournament, Tournaments

from ..database import Pool
from ..players.store import read_players
from .record import COLUMNS, TournamentRecord, from_row, read_tournament

_LISTED: Final = 30
_KEPT: Final = 32
_KEPT_S: Final = 5
"""A player's new name doesn't change a tournament's version."""

_SUMMARIES: Final = f"""
SELECT {COLUMNS}, (SELECT count(*) FROM entrants WHERE tournament_id = tournaments.id AND NOT removed) AS entrant_count
FROM tournaments WHERE {{which}} ORDER BY created_at DESC LIMIT {_LISTED}
"""
_PUBLIC: Final = _SUMMARIES.format(which="listed AND NOT cancelled AND status = $1")
_MINE: Final = _SUMMARIES.format(
    which=f"""id = ANY(
        array(SELECT id FROM tournaments WHERE organiser_id = $1 ORDER BY created_at DESC LIMIT {_LISTED}) ||
        array(SELECT tournament_id FROM entrants WHERE player_id = $1 AND NOT removed
              ORDER BY entered_at DESC LIMIT {_LISTED}))"""
)


class Documents:
    """A large tournament has many readers, so its latest document is kept."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._kept: dict[str, tuple[Tournament, float]] = {}

    async def read(self, tournament_id: str) -> Tournament:
        version = await self._pool.fetchval("SELECT version FROM tournaments WHERE id = $1", tournament_id)
        document, made_at = self._kept.get(tournament_id, (None, 0))
        if document is None or document.version != version or time.monotonic() > made_at + _KEPT_S:
            document = await _describe(self._pool, tournament_id)
            self._kept.pop(tournament_id, None)
            self._kept = dict([*self._kept.items(), (tournament_id, (document, time.monotonic()))][-_KEPT:])
        return document


async def list_tournaments(pool: Pool, reader_id: str | None) -> Tournaments:
    async def summaries(statement: str, argument: str | None) -> list[Summary]:
        rows = await pool.fetch(statement, argument) if argument else []
        return [Summary(**_summary(from_row(row), row["entrant_count"])) for row in rows]

    by_status = {status: await summaries(_PUBLIC, status) for status in ("open", "running", "over")}
    return Tournaments(mine=await summaries(_MINE, reader_id), **by_status)


def _summary(tournament: TournamentRecord, entrant_count: int) -> dict[str, Any]:
    shared = {name: getattr(tournament, name) for name in ("id", "status", "paused", "cancelled", "started_at")}
    shared["starts_at"] = tournament.starts_at
    if tournament.started_at and tournament.closes_at:
        # Clients add this to the start, so it includes what outages took, as far as the protocol allows.
        shared["duration_s"] = min(int((tournament.closes_at - tournament.started_at).total_seconds()), 24 * 3600)
    return asdict(tournament.terms) | shared | {"organiser": tournament.organiser_id, "entrant_count": entrant_count}


async def _describe(pool: Pool, tournament_id: str) -> Tournament:
    async with pool.acquire() as connection, connection.transaction(isolation="repeatable_read", readonly=True):
        tournament = await read_tournament(connection, tournament_id)
        rows = await connection.fetch(
            "SELECT player_id, checked_in, removed FROM entrants WHERE tournament_id = $1 ORDER BY position",
            tournament_id,
        )
        log = await connection.fetch(
            "SELECT entry FROM tournament_log WHERE tournament_id = $1 ORDER BY id", tournament_id
        )
        players = await read_players(connection, [tournament.organiser_id, *(row["player_id"] for row in rows)])
    event = tournament.event
    checked_in = {player_id: is_checked_in for player_id, is_checked_in, is_removed in rows if not is_removed}
    withdrawn, paused = (set(event.withdrawn), set(event.paused)) if event else (set(), set())
    field = event.entrants if event else list(checked_in)
    return Tournament(
        **_summary(tournament, len(checked_in)),
        version=tournament.version,
        planned_rounds=event.rounds if event else None,
        check_in_from=tournament.check_in_from,
        players=players,
        entrants=[Entrant(each, checked_in.get(each, False), each in withdrawn, each in paused) for each in field],
        standings=_standings(event, checked_in.keys()) if event else [Standing(each, 1) for each in field],
        matches=_matches(event) if event else [],
        log=[msgspec.json.decode(entry, type=LogEntry) for (entry,) in log],
    )


def _standings(event: Event, not_removed: Container[str]) -> list[Standing]:
    """Whoever the organiser removed comes last, whatever they had won."""
    rows = [Standing(**asdict(row)) for row in formats.standings(event)]
    kept = [row for row in rows if row.player in not_removed]
    places = [row.place for row in kept]
    removed = [replace(row, place=len(kept) + 1) for row in rows if row.player not in not_removed]
    return [replace(row, place=bisect_left(places, row.place) + 1) for row in kept] + removed


def _matches(event: Event) -> list[Match]:
    def next_shown(match_id: int | None) -> str | None:
        while match_id is not None and event.matches[match_id].is_hidden:
            match_id = event.matches[match_id].winner_to
        return None if match_id is None else str(match_id)

    return [
        Match(
            id=str(match.id),
            section=match.section,
            round=match.round,
            players=match.players,
            status=match.status,
            winner=match.winner,
            outcome=match.outcome,
            wins=match.wins,
            races=match.races,
            live_race=match.live_race,
            winner_to=next_shown(match.winner_to),
        )
        for match in event.matches
        if not match.is_hidden
    ]
