"""The same load on this server and on the race rooms in `bench/peers/`."""

from .rounds import Load, play_rounds
from .table import print_table

__all__ = ["Load", "compare"]


def compare(load: Load, rounds: int) -> None:
    print_table(load, play_rounds(load, rounds))
