"""Pairing and standings. Functions change the `Event` they are given; call `advance` after each batch of them."""

from .arena import MAX_ARENA_MATCHES, close, join, set_paused
from .corrections import CannotCorrect, Dependent, award, replay
from .event import MAX_FIELD, BadField, Event, Format, Match, MatchStatus, Outcome, Rules, Section
from .progress import advance, start, withdraw
from .races import MAX_TIE_REPLAYS, no_show, race_ended, race_started, race_void
from .ranking import Standing, standings
from .swiss import SwissField, add_round, pairing_wanted
from .swiss_pairing import pair_swiss

__all__ = [
    "MAX_ARENA_MATCHES",
    "MAX_FIELD",
    "MAX_TIE_REPLAYS",
    "BadField",
    "CannotCorrect",
    "Dependent",
    "Event",
    "Format",
    "Match",
    "MatchStatus",
    "Outcome",
    "Rules",
    "Section",
    "Standing",
    "SwissField",
    "add_round",
    "advance",
    "award",
    "close",
    "join",
    "no_show",
    "pair_swiss",
    "pairing_wanted",
    "race_ended",
    "race_started",
    "race_void",
    "replay",
    "set_paused",
    "standings",
    "start",
    "withdraw",
]
