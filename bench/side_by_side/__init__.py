"""The same load on this server and on the race rooms in `bench/peers/`, and then a light and a heavy load on ours."""

from .rounds import Load, play_rounds
from .servers import contenders
from .table import print_other_loads, print_table

__all__ = ["Load", "compare"]


def compare(load: Load, rounds: int) -> None:
    everyone = contenders()
    print_table(load, play_rounds(everyone, load, rounds))
    ours = everyone[0]
    others = [Load(racers=1000, pace=0.4, seconds=load.seconds), Load(racers=2000, pace=5, seconds=load.seconds)]
    print_other_loads({other: play_rounds([ours], other, rounds)[ours.name] for other in others})
