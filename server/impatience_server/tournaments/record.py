"""A tournament's row."""

from datetime import datetime, timedelta
from typing import Any, Final

import asyncpg
import msgspec
from msgspec import Struct

from impatience_engine.tournaments import Event, Format
from impatience_protocol.tournaments import Terms, TournamentStatus

from ..database import Connection, Pool
from ..ids import no_such
from ..limits import CHECK_IN_WINDOW, TOURNAMENT_LIFE
from ..outages import SHORTEST, Outage, put_off

# An outage that no node has yet recorded counts too.
COLUMNS: Final = f"""
id, organiser_id, terms, status, paused, cancelled, version, created_at, started_at, ended_at, array(
    SELECT (began, ended) FROM (
        SELECT began, ended FROM outages WHERE ended > created_at
        UNION ALL SELECT alive_at, clock_timestamp() FROM service
        WHERE clock_timestamp() - alive_at >= interval '{SHORTEST}'
    ) gaps WHERE began < coalesce(ended_at, 'infinity') ORDER BY began
) AS outages"""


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
    event: Event | None = None

    @property
    def is_arena(self) -> bool:
        return self.terms.format == Format.ARENA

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
        """When an arena's time is up."""
        if self.started_at is None or self.terms.duration_s is None:
            return None
        return put_off(self.started_at + timedelta(seconds=self.terms.duration_s), self.outages, self.started_at)

    @property
    def expires_at(self) -> datetime:
        """When it is cancelled, if nobody has started it or it has been left paused."""
        return (self.started_at or self.starts_at or self.created_at) + TOURNAMENT_LIFE


def from_row(row: asyncpg.Record) -> TournamentRecord:
    fields: dict[str, Any] = dict(row) | {
        "terms": msgspec.json.decode(row["terms"], type=Terms),
        "status": TournamentStatus(row["status"]),
    }
    if fields.get("event"):
        fields["event"] = msgspec.msgpack.decode(row["event"], type=Event)
    return TournamentRecord(**{name: fields[name] for name in TournamentRecord.__struct_fields__ if name in fields})


async def read_tournament(database: Pool | Connection, tournament_id: str) -> TournamentRecord:
    row = await database.fetchrow(f"SELECT {COLUMNS}, event FROM tournaments WHERE id = $1", tournament_id)
    if row is None:
        raise no_such("tournament", tournament_id)
    return from_row(row)


async def save_tournament(connection: Connection, tournament: TournamentRecord) -> None:
    tournament.version += 1
    await connection.execute(
        """UPDATE tournaments SET status = $2, paused = $3, cancelled = $4, version = $5, started_at = $6,
                                  ended_at = $7, event = $8 WHERE id = $1""",
        *(tournament.id, tournament.status, tournament.paused, tournament.cancelled, tournament.version),
        *(tournament.started_at, tournament.ended_at, tournament.event and msgspec.msgpack.encode(tournament.event)),
    )
