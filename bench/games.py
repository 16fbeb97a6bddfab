"""Legal moves for the load's racers."""

import random
import time
from itertools import cycle, islice
from typing import NamedTuple

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.variants import VARIANTS

# Vegas runs out of moves too soon to keep a racer busy.
_VARIANTS = ("klondike-1", "klondike-3", "backbone")


class Script(NamedTuple):
    variant: str
    seed: str
    moves: list[str]


def scripts(count: int, length: int) -> list[Script]:
    """Play by hints, with an undo for one move in twenty, and a restart when stuck or about to win."""
    written = []
    for number, variant in zip(range(count), cycle(_VARIANTS), strict=False):
        game, chance, attempt = Game(variant, f"bench-{number}"), random.Random(number), ["draw"]
        game.play("draw")
        while (move := game.hint()) and move != "auto" and game.foundation < VARIANTS[variant].card_count - 1:
            for played in [move, "undo", move] if chance.random() < 0.05 else [move]:
                game.play(played)
                attempt.append(played)
        written.append(Script(variant, f"bench-{number}", list(islice(cycle([*attempt, "restart"]), length))))
    return written


def winning_script(variant: str) -> Script:
    for seed in map(str, range(1000)):
        game = Game(variant, seed)
        moves = [move.text for _, move in turns(game, Bot(Level.HARD, seeded_chance(seed)))]
        if game.is_cleared:
            return Script(variant, seed, moves)
    raise LookupError(f"the bot wins no deal of {variant}")


def engine_us_a_move(played: list[Script]) -> float:
    games = [Game(script.variant, script.seed) for script in played]
    began = time.process_time()
    for game, script in zip(games, played, strict=True):
        for move in script.moves:
            game.play(move)
    return (time.process_time() - began) * 1e6 / sum(len(script.moves) for script in played)
