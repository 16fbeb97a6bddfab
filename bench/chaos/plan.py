"""Which faults come, in what order, and for how long. The seed decides all of it."""

import random
from enum import StrEnum
from typing import Final, NamedTuple

_BRIEF_S: Final = (1.0, 3.0)
_SHORT_FORM_S: Final = (0.5, 1.5)
# Long enough for a node to be taken for dead, and for an outage to count as one.
_LONG_S: Final = (12.0, 14.0)


class Kind(StrEnum):
    KILL_NODE = "kill a node"
    FREEZE_NODE = "freeze a node"
    KILL_VALKEY = "kill Valkey"
    CRASH_POSTGRES = "crash Postgres"
    CUT = "cut connections"


class Fault(NamedTuple):
    kind: Kind
    seconds: float
    node: int

    def __str__(self) -> str:
        if self.kind is Kind.CUT:
            return f"cut the connections to node {self.node}"
        return f"{self.kind.replace('a node', f'node {self.node}')} for {self.seconds:.1f} s"


class Wave(NamedTuple):
    """Faults that come together, after some calm."""

    calm_s: float
    faults: list[Fault]


def draw_plan(seed: int, is_short: bool) -> list[Wave]:
    """Each kind briefly and alone; and in the full form, each again for long and in pairs."""
    chance = random.Random(seed)

    def wave(kinds: list[Kind], seconds: tuple[float, float]) -> Wave:
        nodes = chance.sample(range(2), len(kinds))
        faults = [Fault(kind, chance.uniform(*seconds), node) for kind, node in zip(kinds, nodes, strict=True)]
        return Wave(chance.uniform(*(_SHORT_FORM_S if is_short else _BRIEF_S)), faults)

    waves = [wave([kind], _SHORT_FORM_S if is_short else _BRIEF_S) for kind in Kind]
    if not is_short:
        kinds = chance.sample(list(Kind), len(Kind))
        waves += [wave(kinds[at : at + 2], _LONG_S) for at in range(0, len(kinds), 2)]
    chance.shuffle(waves)
    return waves
