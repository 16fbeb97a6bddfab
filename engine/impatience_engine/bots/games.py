"""Whole games, in which a bot is told only what a racer is."""

from collections.abc import Iterator

from ..game import Game, table_of
from ..moves import Move
from ..table import Table
from ..view import follow, table_from_view
from .bot import Bot
from .chance import Chance
from .levels import Level


def turns(game: Game, bot: Bot) -> Iterator[tuple[Table, Move]]:
    """Let a bot play a game on to its end, and yield what it knew and chose before each move is made."""
    known = table_from_view(table_of(game).variant, game.view())
    while move := bot.choose(known):
        yield known, move
        known = follow(known, move, game.play(move.text))


def play_out(variant: str, seed: str, level: Level, chance: Chance) -> Game:
    """A deal as a bot leaves it: cleared, or stuck."""
    game = Game(variant, seed)
    for _ in turns(game, Bot(level, chance)):
        pass
    return game
