"""When a seed may leave the server."""

from datetime import datetime


def is_seed_public(now: datetime, *, is_in_play: bool = False, sealed_until: datetime | None) -> bool:
    """A seed is public once nobody can still race it: its own race has been played, and any seal has run out.

    A deal that several races share, such as the daily one, is sealed until the last of them must have ended.
    A heat's deal is in play until the whole round is over, and a duel's until its run is answered or expires.
    """
    return not is_in_play and (sealed_until is None or now >= sealed_until)
