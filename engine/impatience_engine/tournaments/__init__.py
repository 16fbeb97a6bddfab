"""Pairing and standings. Functions change the `Event` they are given; call `advance` after each batch of them."""

from .attendance import close, drop_pairing, join, set_paused, substitute, turned_up, withdraw
from .corrections import CannotCorrect, Dependent, award, replay
from .event import BadField, Event, Heat, Leg, Match, MatchStatus, Outcome, Rules, Section
from .formats import FORMATS, Format, Traits
from .heats import replay_heat, run_ended, run_missed
from .outlook import Next, Outlook, stage_of
from .pairing import PairingField, pair_by_points
from .progress import add_round, advance, is_played_out, pairing_wanted, start
from .races import MAX_TIE_REPLAYS, no_show, race_dealt, race_ended, race_started, race_void, take_back_calls
from .ranking import Standing, absentees, standings
from .windows import add_legs, keep_open_until, next_leg, open_window, played, run_called_off, run_finished, run_spoiled

__all__ = [
    "FORMATS",
    "MAX_TIE_REPLAYS",
    "BadField",
    "CannotCorrect",
    "Dependent",
    "Event",
    "Format",
    "Heat",
    "Leg",
    "Match",
    "MatchStatus",
    "Next",
    "Outcome",
    "Outlook",
    "PairingField",
    "Rules",
    "Section",
    "Standing",
    "Traits",
    "absentees",
    "add_legs",
    "add_round",
    "advance",
    "award",
    "close",
    "drop_pairing",
    "is_played_out",
    "join",
    "keep_open_until",
    "next_leg",
    "no_show",
    "open_window",
    "pair_by_points",
    "pairing_wanted",
    "played",
    "race_dealt",
    "race_ended",
    "race_started",
    "race_void",
    "replay",
    "replay_heat",
    "run_called_off",
    "run_ended",
    "run_finished",
    "run_missed",
    "run_spoiled",
    "set_paused",
    "stage_of",
    "standings",
    "start",
    "substitute",
    "take_back_calls",
    "turned_up",
    "withdraw",
]
