"""The public documents of tournaments: one in full, and the lists of them."""

import time
from bisect import bisect_left
from collections.abc import Container
from datetime import datetime, timedelta
from typing import Any, Final

import msgspec
from msgspec.structs import asdict, replace

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Event, Standing
from impatience_protocol.screens import Snapshot
from impatience_protocol.tournaments import Entrant, LogEntry, Match, Run, Summary, Tournament, Tournaments

from ...base.database import Pool
from ...base.shelf import Shelf
from ...base.slices import paced
from ...lobby.booking import booked_by
from ...players.store import read_players
from ..announcements import read_announcements
from ..record import COLUMNS, STAGES, TournamentRecord, from_row, read_tournament
from ..running.breaks import awaited_breaks
from ..series.season_tables import SeasonTables
from ..storage import EventCopy
from .board import board_of, runners_of
from .snapshots import snapshot_of

_LIST_LENGTH: Final = 30
_MATCHES_IN_A_PAGE: Final = 2048
"""The largest bracket fits."""
_LISTED_DESCRIPTION_LENGTH: Final = 200
_CACHE_SIZE: Final = 32
_CACHE_LIFE_S: Final = 5
"""A cached document also expires, because renaming a player doesn't change the tournament's version."""

_SUMMARIES: Final = f"""
SELECT {COLUMNS}, (SELECT count(*) FROM entrants WHERE tournament_id = tournaments.id AND NOT removed) AS entrant_count
FROM {STAGES} WHERE {{which}} ORDER BY created_at DESC LIMIT {_LIST_LENGTH}
"""
MAKER_IS_NOT_BANNED: Final = "NOT EXISTS (SELECT FROM players WHERE players.id = organiser_id AND banned)"
_PUBLIC: Final = _SUMMARIES.format(which=f"listed AND NOT cancelled AND status = $1 AND {MAKER_IS_NOT_BANNED}")
_MINE: Final = _SUMMARIES.format(
    which=f"""{MAKER_IS_NOT_BANNED} AND id = ANY(
        array(SELECT id FROM stages WHERE founding_id = ANY(
            array(SELECT tournament_id FROM co_organisers WHERE player_id = $1) ||
            array(SELECT id FROM tournaments WHERE organiser_id = $1))) ||
        array(SELECT id FROM tournaments WHERE organiser_id = $1 ORDER BY created_at DESC LIMIT {_LIST_LENGTH}) ||
        array(SELECT tournament_id FROM entrants WHERE player_id = $1 AND NOT removed
              ORDER BY entered_at DESC LIMIT {_LIST_LENGTH}))"""
)
TOURNAMENT_STAMPS: Final = "SELECT id, version FROM tournaments WHERE id = ANY($1)"


class _Draft:
    """A tournament's latest document, and what it takes to make the next one cheaply."""

    def __init__(self) -> None:
        self.document: Tournament | None = None
        self.snapshot: Snapshot | None = None
        """Of that document, once it has been asked for."""
        self.begun_at = 0.0
        self.copy = EventCopy()
        self.matches: list[Match | None] = []
        """By id, with None for a hidden one."""


class Documents:
    """A large tournament has many readers, so its latest document is cached."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._drafts = Shelf(_Draft, size=_CACHE_SIZE)
        self.season_tables = SeasonTables(pool)

    def forget(self) -> None:
        """A database that has gone back in time gives out the same versions again."""
        self._drafts.clear()
        self.season_tables.forget()

    async def read(self, tournament_id: str) -> Tournament:
        asked_at = time.monotonic()
        async with self._drafts.borrow(tournament_id) as draft:
            return await self._refresh(tournament_id, draft, asked_at)

    async def read_with_snapshot(self, tournament_id: str) -> tuple[Tournament, Snapshot | None]:
        """There is no snapshot before the start."""
        asked_at = time.monotonic()
        async with self._drafts.borrow(tournament_id) as draft:
            document = await self._refresh(tournament_id, draft, asked_at)
            if draft.snapshot is None and document.started_at and draft.copy.event:
                draft.snapshot = snapshot_of(document, document.next, draft.copy.event, document.standings)
            return document, draft.snapshot

    async def _refresh(self, tournament_id: str, draft: _Draft, asked_at: float) -> Tournament:
        if draft.document is None or not await self._is_current(draft.document, draft.begun_at, asked_at):
            draft.document, draft.snapshot, draft.begun_at = None, None, time.monotonic()
            draft.document = await _describe(self._pool, tournament_id, draft)
        return draft.document

    async def _is_current(self, document: Tournament, begun_at: float, asked_at: float) -> bool:
        if begun_at > asked_at:
            return True
        version = await self._pool.fetchval("SELECT version FROM tournaments WHERE id = $1", document.id)
        return version == document.version and asked_at < begun_at + _CACHE_LIFE_S


def at_first_sight(tournament: Tournament) -> Tournament:
    """What a page is drawn from until its socket has sent everything: of a long history, only the latest matches."""
    return replace(tournament, matches=tournament.matches[-_MATCHES_IN_A_PAGE:])


async def list_tournaments(pool: Pool, reader_id: str | None) -> Tournaments:
    by_status = {status: await _summaries(pool, _PUBLIC, status) for status in ("open", "running", "over")}
    return Tournaments(mine=await _summaries(pool, _MINE, reader_id) if reader_id else [], **by_status)


async def own_tournaments(pool: Pool, player_id: str) -> Tournaments:
    return Tournaments(mine=await _summaries(pool, _MINE, player_id), open=[], running=[], over=[])


async def _summaries(pool: Pool, statement: str, argument: str) -> list[Summary]:
    whole = [Summary(**_summary(from_row(row), row["entrant_count"])) for row in await pool.fetch(statement, argument)]
    return [replace(each, description=each.description[:_LISTED_DESCRIPTION_LENGTH]) for each in whole]


def _summary(tournament: TournamentRecord, entrant_count: int) -> dict[str, Any]:
    shared = {name: getattr(tournament, name) for name in ("id", "status", "paused", "cancelled", "started_at")}
    shared |= {"starts_at": tournament.starts_at, "traits": tournament.format.traits}
    shared |= {name: getattr(tournament, name) for name in ("organisers", "head_organiser", "needs_code")}
    shared |= {"series": tournament.series_id, "previous": tournament.previous_id, "next": tournament.next_id}
    if tournament.started_at and tournament.closes_at:
        # Clients add this to the start to find the end, so it includes the time given back after outages.
        shared["duration_s"] = min(int((tournament.closes_at - tournament.started_at).total_seconds()), 24 * 3600)
    return asdict(tournament.terms) | shared | {"organiser": tournament.organiser_id, "entrant_count": entrant_count}


async def _describe(pool: Pool, tournament_id: str, draft: _Draft) -> Tournament:
    async with pool.acquire() as connection, connection.transaction(isolation="repeatable_read", readonly=True):
        tournament = await read_tournament(connection, tournament_id, draft.copy)
        rows = await connection.fetch(
            "SELECT player_id, checked_in, removed FROM entrants WHERE tournament_id = $1 ORDER BY position",
            tournament_id,
        )
        entries = await connection.fetch(
            "SELECT entry FROM tournament_log WHERE tournament_id = $1 ORDER BY id", tournament_id
        )
        log = [msgspec.json.decode(entry, type=LogEntry) for (entry,) in entries]
        # The log also names those who have gone, such as a former co-organiser.
        logged = {player for entry in log for player in (entry.player, *(entry.players or ())) if player}
        booked = await booked_by(connection, tournament_id)
        announcements = await read_announcements(connection, tournament.first_stage_id)
        players = await read_players(connection, [*tournament.organisers, *(row["player_id"] for row in rows), *logged])
        runners = None if tournament.cancelled else await runners_of(connection, tournament.event)
    event = tournament.event
    checked_in = {player_id: is_checked_in for player_id, is_checked_in, is_removed in rows if not is_removed}
    withdrawn, paused = (set(event.withdrawn), set(event.paused)) if event else (set(), set())
    field = event.entrants if event else list(checked_in)
    return Tournament(
        **_summary(tournament, len(checked_in)),
        version=tournament.version,
        featured=tournament.featured,
        planned_rounds=event.rounds if event else None,
        check_in_from=tournament.check_in_from,
        players=players,
        entrants=[
            Entrant(
                each,
                checked_in.get(each, False),
                each in withdrawn or each not in checked_in,
                each in paused,
                removed=each not in checked_in,
                rests_until=_rests_until(tournament, each),
            )
            for each in field
        ],
        removed=[row["player_id"] for row in rows if row["removed"]],
        announcements=announcements,
        breaks=awaited_breaks(tournament),
        booked=booked,
        standings=placed(event, checked_in.keys()) if event else [Standing(each, 1) for each in field],
        matches=await _matches(tournament, event, draft) if event else [],
        log=log,
        board=board_of(event, runners, players) if event and runners else None,
    )


def _rests_until(tournament: TournamentRecord, player_id: str) -> datetime | None:
    event, started_at = tournament.event, tournament.started_at
    if event and started_at and (until_s := event.tallies[player_id].rests_until_s) > event.clock_s:
        return started_at + timedelta(seconds=until_s)
    return None


def placed(event: Event, not_removed: Container[str]) -> list[Standing]:
    """Whoever was removed comes last, whatever they had won."""
    rows = engine.standings(event)
    kept = [row for row in rows if row.player in not_removed]
    places = [row.place for row in kept]
    removed = [
        replace(row, place=len(kept) + 1, is_removed=True, is_out=True) for row in rows if row.player not in not_removed
    ]
    return [replace(row, place=bisect_left(places, row.place) + 1) for row in kept] + removed


async def _matches(tournament: TournamentRecord, event: Event, draft: _Draft) -> list[Match]:
    """Only the matches that have changed are described again, except in a bracket, where they refer to each other.

    So are a league's open ones, whose windows an outage prolongs.
    """
    count, changed = len(event.matches), draft.copy.take_changed_matches()
    changed += [match.id for match in event.unfinished() if match.window]
    draft.matches[count:] = []
    draft.matches += [None] * (count - len(draft.matches))
    async for match_id in paced(range(count) if engine.FORMATS[event.rules.format].traits.is_bracket else changed):
        match = event.matches[match_id]
        draft.matches[match_id] = None if match.is_hidden else _match(tournament, event, match)
    return list(filter(None, draft.matches))


def _match(tournament: TournamentRecord, event: Event, match: engine.Match) -> Match:
    winner_to = event.next_shown(match)
    return Match(
        id=str(match.id),
        section=match.section,
        round=match.round,
        players=list(match.players),
        status=match.status,
        winner=match.winner,
        outcome=match.outcome,
        wins=list(match.wins),
        races=list(match.races),
        live_race=match.live_race,
        winner_to=None if winner_to is None else str(winner_to),
        run=Run(*match.run, match.place, match.points) if match.run else None,
        due_at=tournament.due_at(match) if match.window else None,
        played=engine.played(match),
    )
