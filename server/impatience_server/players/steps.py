"""The moments in a player's life. Steps run in the transaction that has just changed the player's row."""

from typing import Final, NamedTuple

from ..base.database import Connection
from ..base.steps import Moment

# These take the ids of the player and of their bots. What an erasure does is part of each `Holding`.
SIGN_UP: Final = Moment[[Connection, list[str]], None]()
BAN: Final = Moment[[Connection, list[str]], None]()
UNBAN: Final = Moment[[Connection, list[str]], None]()
LEAVING: Final = Moment[[Connection, list[str]], None]()
"""A guest has logged in to an account, and so can no longer be reached as that guest."""
BLOCK: Final = Moment[[Connection, list[str]], None]()
"""It takes the player who blocks, and then the one who is blocked."""


class Joining(NamedTuple):
    """These races of a guest's are joining the account that the guest has logged in to."""

    guest_id: str
    account_id: str
    race_ids: list[str]


BEFORE_JOINING: Final = Moment[[Connection, Joining], list[str]]()
"""A step returns the ids of the races that must stay with the guest. The races and both players are locked."""
JOINING: Final = Moment[[Connection, Joining], None]()
"""A step moves a feature's own rows along with the races, whose seats have just moved."""
