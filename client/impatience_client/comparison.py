"""One's own bot against one of the house's, on many seeds and with no server."""

import math
from collections.abc import Callable, Iterable
from typing import Final

from msgspec import Struct
from rich.console import Console
from rich.progress import track

from impatience_engine import EngineError, Game, View
from impatience_engine.bots import Level, play_out
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.game import table_of
from impatience_engine.games.notation import AUTO, RESTART, UNDO
from impatience_engine.hints import hint
from impatience_engine.moves import parse_move
from impatience_engine.table import Table
from impatience_engine.variants import find_variant
from impatience_engine.view import follow, table_from_view, view_of

from .errors import BotFailed
from .racer import forward_moves

_MOST_MOVES: Final = 10_000
"""As for a seat on a server."""
_Z_95: Final = 1.96


class Turn:
    """What a bot knows when it is to move. It reads like a `Racer`, and holds no card that hasn't been shown."""

    def __init__(self, known: Table, moves: int) -> None:
        self._known = known
        self.moves = moves
        """How many it has made in this game, so 0 marks a new deal."""

    @property
    def view(self) -> View:
        return view_of(self._known)

    def legal_moves(self) -> list[str]:
        """Every legal move but `undo` and `restart`."""
        return forward_moves(self._known)

    def suggest(self) -> str | None:
        move = hint(self._known)
        return move.text if move else None


class Rate(Struct, frozen=True):
    """So many of so many games, with Wilson's 95% interval for the share, which holds near 0 and 1 too."""

    count: int
    games: int
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.count / self.games:.1%} ({self.low:.1%} to {self.high:.1%})"


def rate_of(count: int, games: int) -> Rate:
    centre = (count + _Z_95**2 / 2) / (games + _Z_95**2)
    margin = _Z_95 * math.sqrt(count * (games - count) / games + _Z_95**2 / 4) / (games + _Z_95**2)
    return Rate(count, games, max(centre - margin, 0), min(centre + margin, 1))


class Comparison(Struct, frozen=True):
    wins: Rate
    house_wins: Rate
    ahead: Rate
    """The deals on which one's own bot had the higher peak."""
    behind: Rate

    def __str__(self) -> str:
        return (
            f"Of {self.wins.games} deals, with 95% intervals:\n"
            f"Your bot wins   {self.wins}\nThe house wins  {self.house_wins}\n"
            f"You get further {self.ahead}\nIt gets further {self.behind}"
        )


def compare(
    bot: Callable[[Turn], str | None],
    variant: str,
    seeds: int | Iterable[str] = 200,
    *,
    level: str = "hard",
    progress: bool = True,
) -> Comparison:
    """Let `bot` and the house's bot of this level each play the same deals. `bot` returns a move, or None to stop."""
    if isinstance(seeds, str):
        raise TypeError("expected seeds to be a count or a list of seeds, but got one string")
    chosen = [f"compare-{number}" for number in range(seeds)] if isinstance(seeds, int) else list(seeds)
    if not chosen:
        raise ValueError("expected at least one seed")
    if (level := level.strip().lower()) not in list(Level):
        raise ValueError(f"expected level to be one of {', '.join(Level)}, but got {level!r}")
    wins = house_wins = ahead = behind = 0
    for seed in track(chosen, "Playing", console=Console(stderr=True), transient=True, disable=not progress):
        own = _play(bot, variant, seed)
        house = play_out(table_of(Game(variant, seed)), Level(level), seeded_chance(seed))
        wins += own.is_cleared
        house_wins += house.is_cleared
        ahead += own.peak > house.on_foundations
        behind += own.peak < house.on_foundations
    return Comparison(*(rate_of(count, len(chosen)) for count in (wins, house_wins, ahead, behind)))


def _play(bot: Callable[[Turn], str | None], variant: str, seed: str) -> Game:
    game, rules = Game(variant, seed), find_variant(variant)
    known = table_from_view(rules, game.view())
    while not game.is_cleared and game.moves < _MOST_MOVES:
        where = f"on seed {seed!r} of {rules.name}, at move {game.moves + 1}, the bot"
        try:
            move: object = bot(Turn(known, game.moves))
        except Exception as error:
            raise BotFailed(f"{where} raised {error!r}", seed) from error
        if move is None:
            break
        if not isinstance(move, str):
            raise BotFailed(f"{where} returned {move!r}: expected a move's text, or None to stop", seed)
        try:
            up = game.play(move)
        except EngineError as error:
            raise BotFailed(f"{where} played {move!r}: {error}", seed) from None
        parsed = parse_move(move)
        known = table_from_view(rules, game.view()) if parsed in (UNDO, RESTART, AUTO) else follow(known, parsed, up)
    return game
