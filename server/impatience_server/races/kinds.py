"""The kinds of race. Other code asks a kind for a trait, and never for its name."""

from collections.abc import Callable
from datetime import timedelta
from enum import Enum, StrEnum, auto
from typing import Final, NamedTuple

from ..base.limits import EMPTY_ROOM_LIFE, GHOST_READY_WITHIN, MATCH_READY_WITHIN


class Origin(StrEnum):
    ROOM = "room"
    QUEUE = "queue"
    CHALLENGE = "challenge"
    GHOST = "ghost"
    TOURNAMENT = "tournament"
    DAILY = "daily"
    DUEL = "duel"
    LEAGUE = "league"


class Board(Enum):
    """Where a result can go."""

    FASTEST_IF_ALONE = auto()
    """With a second seat, or a spectator, a player could have looked at the deal."""
    DAILY = auto()


class Dodge(Enum):
    """From when it counts against a player to walk away from a rated race."""

    ONCE_MATCHED = auto()
    ONCE_DEALT = auto()


class Kind(NamedTuple):
    ready_within: timedelta = MATCH_READY_WITHIN
    is_room: bool = False
    """It has a host, and anyone with the link may sit down. Any other race's seats are reserved."""
    is_match: bool = False
    """Its players are called to it, and can't be called to another until they are done."""
    is_single_attempt: bool = False
    """Leaving it costs the player their one try at the deal, so nothing calls them away from its table."""
    is_at_stake: bool = False
    """Even unrated, it isn't dealt to players who may have left during a long outage."""
    is_played_apart: bool = False
    """Its players race at different times. Neither learns of the deal or the rival before they are dealt."""
    has_own_deal: bool = True
    """Its maker or its event chose the kind of deal, and a rematch keeps that."""
    joins_account_unfinished: bool = False
    """When a guest logs in, it moves to the account even before its end, and so uses up the account's attempt."""
    board: Board | None = None
    dodge: Dodge | None = None


KINDS: Final = {
    Origin.ROOM: Kind(EMPTY_ROOM_LIFE, is_room=True, board=Board.FASTEST_IF_ALONE),
    Origin.QUEUE: Kind(is_match=True, dodge=Dodge.ONCE_MATCHED),
    # A challenger may have left the site by the time of the answer.
    Origin.CHALLENGE: Kind(is_match=True, dodge=Dodge.ONCE_DEALT),
    Origin.GHOST: Kind(GHOST_READY_WITHIN, has_own_deal=False),
    Origin.TOURNAMENT: Kind(is_match=True, is_at_stake=True),
    Origin.DAILY: Kind(
        is_single_attempt=True, is_at_stake=True, has_own_deal=False, joins_account_unfinished=True, board=Board.DAILY
    ),
    Origin.DUEL: Kind(
        is_single_attempt=True, is_at_stake=True, is_played_apart=True, has_own_deal=False, board=Board.FASTEST_IF_ALONE
    ),
    Origin.LEAGUE: Kind(is_single_attempt=True, is_at_stake=True, is_played_apart=True),
}


def kind_where(has_trait: Callable[[Kind], bool]) -> str:
    """SQL for whether a row of `races` is of a kind with this trait."""
    origins = ", ".join(f"'{origin}'" for origin, kind in KINDS.items() if has_trait(kind))
    return f"origin IN ({origins})"


IS_ROOM: Final = kind_where(lambda kind: kind.is_room)
IS_MATCH: Final = kind_where(lambda kind: kind.is_match)
