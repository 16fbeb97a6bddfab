"""Who in the queue meets whom."""

import math
from collections.abc import Sequence
from typing import Final, NamedTuple

ANYONE_AFTER_S: Final = 8


class Seeking(NamedTuple):
    player_id: str
    variant: str
    rating: float | None
    """None in the unrated queue."""
    is_bot: bool
    waited_s: float
    last_rival_id: str | None = None
    blocked: Sequence[str] = ()


def window(waited_s: float) -> float:
    """The widest gap in rating for someone who has waited so long."""
    return 75 * 2 ** (waited_s / 2) if waited_s < ANYONE_AFTER_S else math.inf


def pair_up(seeks: Sequence[Seeking]) -> list[tuple[Seeking, Seeking]]:
    """Whoever has waited longest chooses first. A player with several seeks is paired once."""
    pairs: list[tuple[Seeking, Seeking]] = []
    free = sorted(seeks, key=lambda seek: -seek.waited_s)
    while free:
        seek = free.pop(0)
        possible = [other for other in free if _may_meet(seek, other)]
        fresh = [other for other in possible if not _just_met(seek, other)]
        rival = min(fresh or possible, key=lambda other: _gap(seek, other), default=None)
        if rival and _gap(seek, rival) <= window(seek.waited_s):
            pairs.append((seek, rival))
            free = [other for other in free if other.player_id not in (seek.player_id, rival.player_id)]
    return pairs


def _may_meet(one: Seeking, other: Seeking) -> bool:
    if (
        one.variant != other.variant
        or one.player_id == other.player_id
        or (one.rating is None) != (other.rating is None)
    ):
        return False
    is_blocked = one.player_id in other.blocked or other.player_id in one.blocked
    return not is_blocked and (one.rating is None or one.is_bot == other.is_bot)


def _just_met(one: Seeking, other: Seeking) -> bool:
    return one.last_rival_id == other.player_id or other.last_rival_id == one.player_id


def _gap(one: Seeking, other: Seeking) -> float:
    return abs((one.rating or 0) - (other.rating or 0))
