"""Each player's inbox. An entry is written in the transaction of the event that it reports.

An entry holds ids and figures. Its kind turns it into a message when it is read, so the message has today's names.
"""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Final, NamedTuple

import msgspec

from impatience_protocol.messages import Message

from ..base.database import Connection, Pool
from ..base.languages import Language
from ..base.limits import MAX_INBOX_ENTRIES_A_KIND
from .outbox import announce_queued


class Entry(NamedTuple):
    id: int
    player_id: str
    kind: str
    subject: str | None
    body: str
    """JSON."""
    is_read: bool


class Alert(NamedTuple):
    """What a push shows."""

    title: str
    body: str
    path: str
    """The page that it opens. A browser shows only the latest for each."""
    life: timedelta = timedelta(days=1)
    """How long a push service should keep it for a device that is off."""


KINDS: Final[dict[str, "Kind"]] = {}


@dataclass(frozen=True)
class Kind:
    """One kind of message to a player. Making one adds it to `KINDS`."""

    name: str
    describe: Callable[[Pool, list[Entry], datetime], Awaitable[Mapping[int, Message]]]
    """Returns the entries' messages at this time, by id. It leaves out those that are no longer true."""
    kept_for: timedelta | None = None
    """Without this, an entry is kept until it is read."""
    most: int = MAX_INBOX_ENTRIES_A_KIND
    """A player's older entries of this kind make room for newer ones."""
    can_be_read: bool = True
    """If so, the message has the entry's `id`, and a page shows it until the player has read it."""
    is_live: bool = False
    """If so, the message can change with no new entry, and is sent again each time that it does."""
    when_gone: Callable[[Message], Message | None] = lambda _: None
    """Given the last message, returns what to send when there is no longer one."""
    alert: Callable[[Pool, Entry, Any, Language], Awaitable[Alert | None]] | None = None
    """With this, an entry that no page in view is sent is pushed. Given its message, it returns what to show."""

    def __post_init__(self) -> None:
        assert KINDS.setdefault(self.name, self) is self, f"two kinds are named {self.name}"


class Letter(NamedTuple):
    player_id: str
    subject: str | None = None
    """The id of what it is about. A socket that opens is sent only the latest of a kind on each subject."""
    body: object = None


# Sending waits for no lock, so that it can come anywhere in a transaction. A push waits for 2 s, in which a page
# that is in view gets the entry and calls the push off. The SELECTs hide the number of letters, or Postgres would
# plan each short list anew.
_SEND: Final = """
WITH crowded_out AS (
    DELETE FROM inbox WHERE id IN (
        SELECT id FROM inbox WHERE id IN (
            SELECT id FROM unnest((SELECT $2::text[])) addressee, LATERAL (
                SELECT id FROM inbox WHERE player_id = addressee AND kind = $1 ORDER BY id DESC OFFSET $6) older
        ) FOR UPDATE SKIP LOCKED)
), sent AS (
    INSERT INTO inbox (kind, player_id, subject, body, expires_at)
    SELECT $1, *, (SELECT service_now()) + $5::interval FROM unnest((SELECT $2::text[]), $3::text[], $4::jsonb[])
    RETURNING id, player_id, at
)
INSERT INTO outbox (outlet_id, entry_id, due_at, expires_at)
SELECT outlets.id, sent.id, at + interval '2 s', at + interval '1 day'
FROM sent JOIN outlets USING (player_id) JOIN tokens ON hash = token_hash WHERE $7 AND NOT is_set_aside
"""
_OF_PLAYERS: Final = "inbox WHERE player_id = ANY($1) AND coalesce(expires_at > $2, true)"
_COLUMNS: Final = "id, player_id, kind, subject, body, is_read"
_READ: Final = f"SELECT {_COLUMNS} FROM {_OF_PLAYERS} AND kind = ANY($3) ORDER BY id"
_STAMPS: Final = f"""
SELECT player_id, array_agg(CASE WHEN is_read THEN -id ELSE id END ORDER BY id), bool_or(kind = ANY($4))
FROM {_OF_PLAYERS} AND kind = ANY($3) GROUP BY player_id
"""
_MARK_READ: Final = """
WITH finished AS (DELETE FROM inbox WHERE player_id = $1 AND {which} AND expires_at IS NULL)
UPDATE inbox SET is_read = true WHERE player_id = $1 AND {which} AND expires_at IS NOT NULL AND NOT is_read
"""
_MARK_READ_BY_ID: Final = _MARK_READ.format(which="id = ANY($2)")
_MARK_READ_BY_SUBJECT: Final = _MARK_READ.format(which="kind = $2 AND subject = $3")


async def send_to(
    database: Pool | Connection, player_id: str, kind: Kind, subject: str | None = None, body: object = None
) -> None:
    """The player's open sockets get it within about a second of the commit, or at once after `Delivery.hurry`."""
    await send_each(database, kind, [Letter(player_id, subject, body)])


async def send_each(database: Pool | Connection, kind: Kind, letters: Sequence[Letter]) -> None:
    """As `send_to`, for any number of players in one statement."""
    if letters:
        player_ids, subjects, bodies = zip(*letters, strict=True)
        encoded = [msgspec.json.encode(body).decode() for body in bodies]
        terms = kind.kept_for, kind.most - 1, kind.alert is not None
        if await database.execute(_SEND, kind.name, player_ids, subjects, encoded, *terms) != "INSERT 0 0":
            announce_queued()


async def call_off_pushes(pool: Pool, entry_ids: list[int]) -> None:
    await pool.execute("DELETE FROM outbox WHERE entry_id = ANY($1)", entry_ids)


async def read_entry(pool: Pool, entry_id: int | None, now: datetime) -> Entry | None:
    statement = f"SELECT {_COLUMNS} FROM inbox WHERE id = $1 AND coalesce(expires_at > $2, true) AND kind = ANY($3)"
    row = await pool.fetchrow(statement, entry_id, now, list(KINDS))
    return Entry(*row) if row else None


async def read_entries(
    database: Pool | Connection, player_ids: list[str], now: datetime, kinds: Sequence[Kind] = ()
) -> list[Entry]:
    """Returns those of these kinds, or else of all, oldest first."""
    names = [kind.name for kind in kinds or KINDS.values()]
    return [Entry(*row) for row in await database.fetch(_READ, player_ids, now, names)]


def stamp_of(entries: list[Entry]) -> list[int]:
    """Returns a value that changes with an inbox. The highest id would not, as ids aren't committed in order."""
    return [-entry.id if entry.is_read else entry.id for entry in entries]


async def read_stamps(pool: Pool, player_ids: list[str], now: datetime) -> dict[str, list[int] | None]:
    """Returns the stamp of each inbox that isn't empty, or None if it has an entry of a live kind."""
    live = [kind.name for kind in KINDS.values() if kind.is_live]
    rows = await pool.fetch(_STAMPS, player_ids, now, list(KINDS), live)
    return {player_id: None if has_live else stamp for player_id, stamp, has_live in rows}


async def mark_read(database: Pool | Connection, player_id: str, entry_ids: list[int]) -> None:
    await database.execute(_MARK_READ_BY_ID, player_id, entry_ids)


async def mark_subject_read(database: Pool | Connection, player_id: str, kind: Kind, subject: str) -> None:
    await database.execute(_MARK_READ_BY_SUBJECT, player_id, kind.name, subject)


async def forward(connection: Connection, player_id: str, heir_id: str, kind: Kind, subjects: list[str]) -> None:
    """Moves the entries on these subjects to another player's inbox."""
    moving = "UPDATE inbox SET player_id = $2 WHERE player_id = $1 AND kind = $3 AND subject = ANY($4)"
    await connection.execute(moving, player_id, heir_id, kind.name, subjects)


async def empty_inboxes(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM inbox WHERE player_id = ANY($1)", player_ids)


async def forget_expired_entries(pool: Pool, now: datetime) -> None:
    expired = "SELECT id FROM inbox WHERE expires_at < $1 LIMIT 50000 FOR UPDATE SKIP LOCKED"
    await pool.execute(f"DELETE FROM inbox WHERE id IN ({expired})", now)
