"""An event or a series in iCalendar. An entry keeps its UID, so a calendar follows an edit or a cancellation."""

from datetime import UTC, datetime, timedelta
from typing import Any, Final

import asyncpg
from icalendar import Calendar, Event

from ...base.database import Pool
from ...base.ids import no_such
from ...base.limits import MAX_CALENDAR_EVENTS
from ...base.slices import paced
from ..leagues.listings import due_times_in
from ..series.placings import MAY_READ

_USUAL_LENGTH: Final = timedelta(hours=1)
_END: Final = b"END:VCALENDAR\r\n"
_EVENTS: Final = f"""
SELECT t.id, name, description, version, cancelled, (terms->>'duration_s')::int AS duration_s,
       coalesce(started_at, (terms->>'starts_at')::timestamptz) AS at
FROM tournaments t JOIN stages USING (id) WHERE {{which}} ORDER BY created_at DESC LIMIT {MAX_CALENDAR_EVENTS}
"""
_OF_A_STAGE: Final = _EVENTS.format(which="t.id = (SELECT event_id FROM stages WHERE id = $1)")
# As on its page, whoever has the link of a wholly private series may see it all.
_OF_A_SERIES: Final = _EVENTS.format(
    which=f"""t.series_id = $1 AND previous_id IS NULL
              AND ({MAY_READ} OR NOT EXISTS (SELECT FROM tournaments WHERE series_id = $1 AND listed))"""
)


async def event_calendar(pool: Pool, stage_id: str, origin: str, now: datetime) -> bytes:
    if not (rows := await pool.fetch(_OF_A_STAGE, stage_id)):
        raise no_such("tournament", stage_id)
    return await _calendar(pool, rows, origin, now)


async def series_calendar(pool: Pool, series_id: str, reader_id: str | None, origin: str, now: datetime) -> bytes:
    if not (rows := await pool.fetch(_OF_A_SERIES, series_id, reader_id)):
        raise no_such("series", series_id)
    return await _calendar(pool, rows, origin, now)


async def _calendar(pool: Pool, rows: list[asyncpg.Record], origin: str, now: datetime) -> bytes:
    """An event appears once it has a time. A league also has the last hour before each of its due times."""
    events = {row["id"]: dict(row) for row in reversed(rows)}
    shown = [(event_id, event) for event_id, event in events.items() if event["at"]]
    for due_at, event_id in (await due_times_in(pool, list(events)))[:MAX_CALENDAR_EVENTS]:
        last_hour = {"name": f"⏰ {events[event_id]['name']}", "at": due_at - _USUAL_LENGTH}
        shown.append((f"{event_id}-{int(due_at.timestamp())}", events[event_id] | last_hour))
    calendar = Calendar()
    calendar.add("prodid", "-//Impatience//Tournaments//EN")
    calendar.add("version", "2.0")
    calendar.add("name", rows[0]["name"])
    calendar.add("x-wr-calname", rows[0]["name"])
    calendar.add("refresh-interval", timedelta(hours=1), parameters={"value": "DURATION"})
    # Each entry is encoded by itself, since all at once would hold the loop.
    entries = [_entry(uid, event, origin, now).to_ical() async for uid, event in paced(shown)]
    return b"".join([calendar.to_ical().removesuffix(_END), *entries, _END])


def _entry(uid: str, row: dict[str, Any], origin: str, now: datetime) -> Event:
    url, start = f"{origin}/tournament/{row['id']}", row["at"].astimezone(UTC)
    entry = Event()
    for name, value in {
        "uid": f"{uid}@impatience",
        "sequence": row["version"],
        "dtstamp": now,
        "dtstart": start,
        "dtend": start + (timedelta(seconds=row["duration_s"]) if row["duration_s"] else _USUAL_LENGTH),
        "summary": row["name"],
        "description": f"{row['description']}\n\n{url}".strip(),
        "url": url,
        "status": "CANCELLED" if row["cancelled"] else "CONFIRMED",
    }.items():
        entry.add(name, value)
    return entry
