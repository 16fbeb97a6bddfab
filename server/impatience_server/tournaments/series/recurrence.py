"""When an event that repeats is next held. It keeps its hour on the local clock, whatever summer time does."""

from calendar import monthrange
from datetime import UTC, date, datetime, timedelta
from itertools import count
from typing import Final
from zoneinfo import ZoneInfo

REPEATS: Final = ("weekly", "monthly", "monthly_weekday")


def next_start(first: datetime, repeat: str, time_zone: str, after: datetime) -> datetime:
    """Each start is counted from the first, so the 31st comes back after a short month."""
    local = first.astimezone(ZoneInfo(time_zone))
    starts = (datetime.combine(_day(local.date(), repeat, step), local.timetz()).astimezone(UTC) for step in count(1))
    return next(start for start in starts if start > after)


def _day(first: date, repeat: str, step: int) -> date:
    if repeat == "weekly":
        return first + timedelta(weeks=step)
    year, months = divmod(first.year * 12 + first.month - 1 + step, 12)
    opening_weekday, length = monthrange(year, months + 1)
    if repeat == "monthly":
        return date(year, months + 1, min(first.day, length))
    # A fifth Friday stands for the last one.
    days = range(1 + (first.weekday() - opening_weekday) % 7, length + 1, 7)
    return date(year, months + 1, days[min((first.day - 1) // 7, len(days) - 1)])
