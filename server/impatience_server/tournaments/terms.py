"""Checking the terms that an organiser asks for, and filling in their defaults."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files
from typing import Final

from msgspec.structs import replace

from impatience_engine.errors import quoted
from impatience_engine.seeds import PADDING
from impatience_engine.tournaments import FORMATS
from impatience_protocol.tournaments import Cut, Terms

from ..base.choices import read_choice
from ..base.errors import Code, Refusal
from ..base.limits import FURTHEST_START, MAX_TITLE_LENGTH
from ..deals.pool import DEAL_KINDS
from ..players.names import clean_name
from ..races.creation import SPECTATING, read_variant
from .series.recurrence import REPEATS

_SEEDINGS: Final[Iterable[str]] = ("random", "organiser", "rating")
_CONTROLS: Final = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def settle_terms(asked: Terms, now: datetime, kept_start: datetime | None = None) -> Terms:
    """An edit may leave the start at `kept_start`, even if that has passed. The result never holds an entry code."""
    asked = Terms(**{name: getattr(asked, name) for name in Terms.__struct_fields__})
    variant = read_variant(asked.variant)
    event_format = FORMATS[read_choice("format", asked.format, FORMATS)]
    traits = event_format.traits
    if (asked.max_entrants or 0) > traits.max_entrants:
        raise Refusal(
            Code.MALFORMED, f"{event_format.noun} has at most {traits.max_entrants} entrants", limit=traits.max_entrants
        )
    if asked.starts_at and asked.starts_at != kept_start and not now < asked.starts_at <= now + FURTHEST_START:
        raise Refusal(
            Code.BAD_START,
            f"starts_at must be in the future, and within {FURTHEST_START.days} days",
            limit=FURTHEST_START.days,
        )
    if traits.takes_rounds and (asked.rounds or 0) > traits.max_rounds:
        raise Refusal(
            Code.MALFORMED, f"{event_format.noun} has at most {traits.max_rounds} rounds", limit=traits.max_rounds
        )
    if asked.rated and traits.has_heats:
        raise Refusal(Code.MALFORMED, f"{event_format.noun} can't be rated, since ratings come from races with a rival")
    spectate = read_choice("spectate", asked.spectate, SPECTATING)
    if asked.rated and spectate != "sealed":
        raise Refusal(Code.MALFORMED, "a rated tournament is sealed, since cards that are shown can be passed on")
    if asked.window_s and not traits.takes_window:
        raise Refusal(Code.MALFORMED, f"{event_format.noun} takes no window_s, since its players race at the same time")
    if asked.window_s and spectate != "sealed":
        raise Refusal(Code.MALFORMED, "a league is sealed, since a run that is shown gives its deal away to the rival")
    return replace(
        asked,
        name=clean_name(asked.name, MAX_TITLE_LENGTH),
        format=event_format.name,
        variant=variant.name,
        time_limit_s=asked.time_limit_s or variant.default_time_limit_s,
        countdown_s=3 if asked.countdown_s is None else asked.countdown_s,
        best_of=1 if traits.has_heats else asked.best_of,
        rounds=asked.rounds if traits.takes_rounds else None,
        duration_s=(asked.duration_s or event_format.default_duration_s) if traits.takes_duration else None,
        third_place=asked.third_place and traits.takes_third_place,
        max_entrants=asked.max_entrants or traits.max_entrants,
        starts_at=asked.starts_at and asked.starts_at.astimezone(UTC),
        seeding=read_choice("seeding", asked.seeding, _SEEDINGS),
        deal=read_choice("deal", asked.deal, DEAL_KINDS),
        spectate=spectate,
        description=clean_text(asked.description),
        then=asked.then and _settle_cut(asked.then),
        repeat=_read_repeat(asked),
        time_zone=_read_time_zone(asked.time_zone),
    )


def clean_text(typed: str) -> str:
    """Plain text of several lines, with no control characters."""
    return _CONTROLS.sub("", "\n".join(typed.splitlines())).strip(PADDING)


def code_key(typed: str | None) -> str:
    """Forgive letter case, and spaces, whether they can be seen or not."""
    folded = unicodedata.normalize("NFKC", typed or "").casefold()
    return "".join(letter for letter in folded if letter.isprintable() and not letter.isspace())


def clean_entry_code(typed: str | None) -> str | None:
    """It is kept as its organiser will read it out. A blank one is no code."""
    return " ".join(clean_text(typed).split()) if typed and code_key(typed) else None


def _settle_cut(asked: Cut) -> Cut:
    brackets = [name for name, each in FORMATS.items() if each.traits.is_bracket]
    return replace(asked, format=read_choice("then.format", asked.format, brackets))


def _read_repeat(asked: Terms) -> str | None:
    if asked.repeat and not asked.starts_at:
        raise Refusal(Code.BAD_START, "a tournament that repeats needs starts_at")
    return read_choice("repeat", asked.repeat, REPEATS) if asked.repeat else None


def _read_time_zone(typed: str) -> str:
    if name := _time_zones().get(typed.strip().lower()):
        return name
    raise Refusal(Code.MALFORMED, f"expected time_zone to be a name such as Europe/Berlin, but got {quoted(typed)}")


@cache
def _time_zones() -> dict[str, str]:
    """The list is read from the package, since `available_timezones` opens hundreds of files."""
    return {name.lower(): name for name in files("tzdata").joinpath("zones").read_text("utf-8").split()}
