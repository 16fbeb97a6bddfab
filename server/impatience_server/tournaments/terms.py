"""From what an organiser asks for to terms with nothing left unsaid."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Final

from msgspec.structs import replace

from impatience_engine.tournaments import MAX_FIELD, Format
from impatience_protocol.tournaments import Terms

from ..choices import read_choice
from ..deals.pool import DEAL_KINDS
from ..errors import Code, Refusal
from ..limits import FURTHEST_START, MAX_TITLE_LENGTH
from ..players.names import clean_name
from ..races.rooms import SPECTATING, read_variant

_SEEDINGS: Final[Iterable[str]] = ("random", "organiser", "rating")
_USUAL_ARENA_S: Final = 1800


def settle_terms(asked: Terms, now: datetime) -> Terms:
    variant, kind = read_variant(asked.variant), Format(read_choice("format", asked.format, Format))
    if (asked.max_entrants or 0) > MAX_FIELD[kind]:
        raise Refusal(Code.MALFORMED, f"a {kind} tournament has at most {MAX_FIELD[kind]} entrants")
    if asked.starts_at and not now < asked.starts_at <= now + FURTHEST_START:
        raise Refusal(Code.BAD_START, f"starts_at must be in the future, and within {FURTHEST_START.days} days")
    spectate = read_choice("spectate", asked.spectate, SPECTATING)
    if asked.rated and spectate != "sealed":
        raise Refusal(Code.MALFORMED, "a rated tournament is sealed, since an open race can be peeked at")
    return replace(
        asked,
        name=clean_name(asked.name, MAX_TITLE_LENGTH),
        format=kind,
        variant=variant.name,
        time_limit_s=asked.time_limit_s or variant.default_time_limit_s,
        countdown_s=3 if asked.countdown_s is None else asked.countdown_s,
        rounds=asked.rounds if kind is Format.SWISS else None,
        duration_s=(asked.duration_s or _USUAL_ARENA_S) if kind is Format.ARENA else None,
        third_place=asked.third_place and kind is Format.SINGLE,
        max_entrants=asked.max_entrants or MAX_FIELD[kind],
        starts_at=asked.starts_at and asked.starts_at.astimezone(UTC),
        seeding=read_choice("seeding", asked.seeding, _SEEDINGS),
        deal=read_choice("deal", asked.deal, DEAL_KINDS),
        spectate=spectate,
    )
