"""Which faults come, in what order, and for how long. The seed decides all of it."""

import random
from enum import StrEnum
from typing import Final, NamedTuple

_CALM_S: Final = (0.5, 1.5)
# A node's pause of under a second isn't taken for a fault.
_BRIEF_S: Final = (1.3, 3.5)
_SHORT_FORM_S: Final = (1.3, 1.8)
# Long enough for a node to be taken for dead, and for an outage to count as one.
_LONG_S: Final = (12.0, 14.0)
_PAIRS_TO_A_LONG_ONE: Final = 15


class Kind(StrEnum):
    KILL_NODE = "kill a node"
    FREEZE_NODE = "freeze a node"
    KILL_VALKEY = "kill Valkey"
    CRASH_POSTGRES = "crash Postgres"
    FAIL_OVER = "kill the primary and promote the standby"
    FILL_DISK = "fill Postgres's disk"
    CLOCK_BACK = "set Postgres's clock back"
    CLOCK_FORWARD = "set Postgres's clock forward"
    STALL_LINK = "stall the link to Postgres of a node"
    SILENCE_LINK = "silence the open Postgres connections of a node"
    CUT = "cut the clients' connections to a node"

    @property
    def is_never_mended(self) -> bool:
        return self in (Kind.CUT, Kind.SILENCE_LINK, Kind.CLOCK_BACK, Kind.CLOCK_FORWARD)


# Each of these needs a primary to act on.
_ONE_AT_A_TIME: Final = {Kind.CRASH_POSTGRES, Kind.FAIL_OVER, Kind.FILL_DISK}


class Fault(NamedTuple):
    kind: Kind
    seconds: float
    node: int

    def __str__(self) -> str:
        what = self.kind.replace("a node", f"node {self.node}")
        if self.kind.is_never_mended:
            return what
        return f"{what} {'after' if self.kind is Kind.FAIL_OVER else 'for'} {self.seconds:.1f} s"


class Wave(NamedTuple):
    """Faults that come together, after some calm."""

    calm_s: float
    faults: list[Fault]


def draw_plan(seed: int, is_short: bool, faults: int = len(Kind)) -> list[Wave]:
    """Each kind once, and then pairs up to this many faults. The short form has only the former, in pairs."""
    chance = random.Random(seed)

    def wave(kinds: list[Kind], seconds: tuple[float, float]) -> Wave:
        nodes = chance.sample(range(2), len(kinds))
        faults = [Fault(kind, chance.uniform(*seconds), node) for kind, node in zip(kinds, nodes, strict=True)]
        return Wave(chance.uniform(*_CALM_S), faults)

    def pairs() -> list[list[Kind]]:
        while True:
            kinds = chance.sample(list(Kind), len(Kind))
            drawn = [kinds[at : at + 2] for at in range(0, len(kinds), 2)]
            if all(len(_ONE_AT_A_TIME.intersection(pair)) < 2 for pair in drawn):
                return drawn

    if is_short:
        return [wave(pair, _SHORT_FORM_S) for pair in pairs()[: (faults + 1) // 2]]
    waves, waiting = [wave([kind], _BRIEF_S) for kind in list(Kind)[:faults]], list[list[Kind]]()
    until_long = 0
    while (left := faults - sum(len(each.faults) for each in waves)) > 0:
        waiting = waiting or pairs()
        pair = waiting.pop(0)[:left]
        # A failover is timed, so nothing may hold play up for longer beside it.
        is_long = until_long <= 0 and Kind.FAIL_OVER not in pair
        until_long = _PAIRS_TO_A_LONG_ONE if is_long else until_long - 1
        waves.append(wave(pair, _LONG_S if is_long else _BRIEF_S))
    chance.shuffle(waves)
    return waves
