"""A stage of an event: its own row of `tournaments`, and what the view `stages` says that it shares.

An event is one stage, or two with a cut. Its name, description, series, roster, announcements and keys are kept under
the id of its first stage. The events of a series are run by one team, which is kept under the id of the first.
"""

from datetime import datetime, timedelta
from typing import Any, Final

import asyncpg
import msgspec
from msgspec import Struct

from impatience_engine.tournaments import FORMATS, Event, Format, Match, MatchStatus
from impatience_protocol.tournaments import Break, Terms, TournamentStatus

from ..base.database import Connection, Pool
from ..base.ids import no_such
from ..base.limits import CHECK_IN_WINDOW, LEAGUE_LIFE, TOURNAMENT_LIFE
from ..cluster.outages import SHORTEST, Outage, put_off
from .storage import EVENT_COLUMNS, EventCopy

# An outage that no node has yet recorded counts too.
COLUMNS: Final = f"""
id, organiser_id, terms || jsonb_build_object('name', name, 'description', description) AS terms,
status, paused, cancelled, version, created_at, started_at, ended_at, array(
    SELECT (began, ended) FROM (
        SELECT began, ended FROM outages WHERE ended > created_at
        UNION ALL SELECT alive_at, service_now() FROM service
        WHERE service_now() - alive_at >= interval '{SHORTEST}'
    ) gaps WHERE began < coalesce(ended_at, 'infinity') ORDER BY began
) AS outages,
featured_match::text AS featured,
previous_id, next_id, repeats_from, breaks, has_roster OR entry_code IS NOT NULL AS needs_code,
stages.series_id, stages.founding_id, founder_id, team"""
STAGES: Final = "tournaments JOIN stages USING (id)"
IS_LEAGUE: Final = "terms->>'window_s' IS NOT NULL"


class TournamentRecord(Struct, kw_only=True):
    id: str
    organiser_id: str
    terms: Terms
    status: TournamentStatus
    paused: bool
    cancelled: bool
    version: int
    created_at: datetime
    started_at: datetime | None
    ended_at: datetime | None
    outages: list[Outage]
    founding_id: str
    """The first event of its series, or else its own first stage."""
    founder_id: str
    team: list[str]
    """The founder, unless banned or deleted, and then the co-organisers."""
    needs_code: bool
    series_id: str | None
    previous_id: str | None
    next_id: str | None
    repeats_from: datetime | None
    breaks: list[Break]
    featured: str | None
    event: Event | None = None

    @property
    def format(self) -> Format:
        return FORMATS[self.terms.format]

    @property
    def organisers(self) -> list[str]:
        return list(dict.fromkeys([self.organiser_id, *self.team]))

    @property
    def head_organiser(self) -> str:
        """The one who chooses the co-organisers."""
        return self.team[0] if self.team else self.organiser_id

    @property
    def first_stage_id(self) -> str:
        """The id under which the event keeps what its stages share."""
        return self.previous_id or self.id

    @property
    def may_change_rules(self) -> bool:
        """The bracket of a cut carries on an event that has started."""
        return self.status is TournamentStatus.OPEN and self.previous_id is None

    @property
    def check_in_from(self) -> datetime | None:
        if not self.terms.check_in:
            return None
        return self.terms.starts_at - CHECK_IN_WINDOW if self.terms.starts_at else self.created_at

    @property
    def starts_at(self) -> datetime | None:
        """When it starts by itself. Time for checking in that an outage took is given back."""
        planned = self.terms.starts_at
        if planned is None or self.check_in_from is None or self.started_at:
            return planned
        return put_off(planned, self.outages, max(self.check_in_from, self.created_at))

    @property
    def closes_at(self) -> datetime | None:
        """When pairing stops, if the event has a duration. Time that an outage took is given back."""
        if self.started_at is None or self.terms.duration_s is None:
            return None
        return put_off(self.started_at + timedelta(seconds=self.terms.duration_s), self.outages, self.started_at)

    @property
    def expires_at(self) -> datetime:
        """When it is cancelled, if nobody has started it or it has been left paused. Until then it can be corrected."""
        if self.terms.window_s and self.started_at:
            return self.ended_at + TOURNAMENT_LIFE if self.ended_at else self.started_at + LEAGUE_LIFE
        return (self.started_at or self.starts_at or self.created_at) + TOURNAMENT_LIFE

    def due_at(self, match: Match) -> datetime:
        """When the window of a league's match closes. Time that an outage took is given back."""
        assert self.started_at
        assert match.window
        due_at, since = (
            self.started_at + timedelta(seconds=s) for s in (match.window.due_s, match.window.counted_until_s)
        )
        return put_off(due_at, self.outages if match.status is MatchStatus.RUNNING else (), since)

    def clock_s_at(self, moment: datetime) -> float:
        assert self.started_at
        return (moment - self.started_at).total_seconds()

    def takes_late_entries(self, now: datetime) -> bool:
        has_time_left = self.closes_at is None or now < self.closes_at
        return self.format.traits.allows_late_entry and self.status is TournamentStatus.RUNNING and has_time_left


def from_row(row: asyncpg.Record) -> TournamentRecord:
    fields: dict[str, Any] = dict(row) | {
        "terms": msgspec.json.decode(row["terms"], type=Terms),
        "breaks": msgspec.json.decode(row["breaks"], type=list[Break]),
        "status": TournamentStatus(row["status"]),
    }
    return TournamentRecord(**{name: fields[name] for name in TournamentRecord.__struct_fields__ if name in fields})


async def read_tournament(
    database: Pool | Connection, tournament_id: str, copy: EventCopy | None = None
) -> TournamentRecord:
    """With a copy of the event, only the rows that the copy lacks are read."""
    copy = copy or EventCopy()
    statement = f"SELECT {COLUMNS}, {EVENT_COLUMNS} FROM {STAGES} WHERE id = $1"
    row = await database.fetchrow(statement, tournament_id, copy.version)
    if row is None:
        raise no_such("tournament", tournament_id)
    if not await copy.catch_up(row):
        return await read_tournament(database, tournament_id, copy)
    tournament = from_row(row)
    tournament.event = copy.event
    return tournament


async def read_without_matches(pool: Pool, tournament_id: str) -> TournamentRecord:
    """Its `event` is None, even if it has started."""
    row = await pool.fetchrow(f"SELECT {COLUMNS} FROM {STAGES} WHERE id = $1", tournament_id)
    if row is None:
        raise no_such("tournament", tournament_id)
    return from_row(row)


async def read_version(pool: Pool, tournament_id: str) -> int:
    version: int | None = await pool.fetchval("SELECT version FROM tournaments WHERE id = $1", tournament_id)
    if version is None:
        raise no_such("tournament", tournament_id)
    return version


async def save_tournament(
    connection: Connection, tournament: TournamentRecord, copy: EventCopy, is_secret: bool = False
) -> None:
    """`copy` is the one that the tournament was read with.

    A secret change leaves the version as it is. Its rows get the next one, so every copy reads them until that comes.
    """
    next_version = tournament.version + 1
    if not is_secret:
        tournament.version = next_version
    if tournament.event:
        await copy.save(connection, tournament.id, tournament.event, next_version)
        copy.version = tournament.version
    await connection.execute(
        """UPDATE tournaments SET status = $2, paused = $3, cancelled = $4, version = $5, started_at = $6,
                                  ended_at = $7, checksum = $8 WHERE id = $1""",
        tournament.id,
        tournament.status,
        tournament.paused,
        tournament.cancelled,
        tournament.version,
        tournament.started_at,
        tournament.ended_at,
        copy.checksum,
    )
