"""How a change to an account reaches the features above this package. `node.py` fills in the lists."""

from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple, TypeAlias

from ..base.database import Connection

AccountStep: TypeAlias = Callable[[Connection, list[str]], Awaitable[None]]
"""Takes the ids of the player and of their bots. It runs in the transaction that has just changed their rows."""


class Joining(NamedTuple):
    """These races of a guest's are joining the account that the guest has logged in to."""

    guest_id: str
    account_id: str
    race_ids: list[str]


JoiningCheck: TypeAlias = Callable[[Connection, Joining], Awaitable[list[str]]]
"""Returns the ids of the races that must stay with the guest. The races and both players are locked."""
JoiningStep: TypeAlias = Callable[[Connection, Joining], Awaitable[None]]
"""Moves a feature's own rows along with the races, in the transaction that has just moved their seats."""


class AccountSteps(NamedTuple):
    after_sign_up: Sequence[AccountStep]
    after_erasure: Sequence[AccountStep]
    after_ban: Sequence[AccountStep]
    after_unban: Sequence[AccountStep]
    before_joining: Sequence[JoiningCheck]
    after_joining: Sequence[JoiningStep]


async def run_steps(steps: Sequence[AccountStep], connection: Connection, player_ids: list[str]) -> None:
    for step in steps:
        await step(connection, player_ids)
