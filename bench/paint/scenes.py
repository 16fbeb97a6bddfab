"""The moves that give a page the most to do, each with the play that leads to it."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Final, NamedTuple

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.game import table_of
from impatience_engine.moves import parse_move

from ..games import Script

_GAMES_SEARCHED: Final = 30


class Scene(NamedTuple):
    name: str
    before: Script
    move: str
    cards: int = 1
    """How many the hand takes from a column."""
    name_of_undo: str | None = None
    warm_up: Sequence[tuple[str, int]] = (("draw", 0), ("undo", 0))
    """Moves that leave the table as it was, each with its `cards`."""

    @property
    def can_be_undone(self) -> bool:
        return self.move not in ("restart", "auto")


@cache
def _bots_moves(variant: str, seed: str) -> list[str]:
    return [move.text for _, move in turns(Game(variant, seed), Bot(Level.HARD, seeded_chance(seed)))]


def _moves(variant: str) -> Iterator[tuple[Scene, Game]]:
    """Each move of some games by a bot, with the game as it stood before."""
    for seed in map(str, range(_GAMES_SEARCHED)):
        played, game = _bots_moves(variant, seed), Game(variant, seed)
        for count, move in enumerate(played):
            table, is_between_columns = table_of(game), move[0] == "t" and ">t" in move
            cards = table.variant.cards_moved_by(table, parse_move(move)) if is_between_columns else 0
            yield Scene("", Script(variant, seed, played[:count]), move, cards), game
            game.play(move)


def scenes() -> list[Scene]:
    first_draw = Scene("a draw", Script("klondike-3", "0", ["draw"]), "draw")
    turning = Scene("turning the waste over", Script("klondike-3", "0", ["draw"] * 8), "draw")
    run = max((scene for scene, _ in _moves("klondike-3")), key=lambda scene: scene.cards)
    _, last, finish = min(
        (game.foundation, last, scene)
        for (last, _), (scene, game) in pairwise(_moves("klondike-3"))
        if scene.move == "auto" and last.cards
    )
    finish = finish._replace(warm_up=[("undo", 0), (last.move, last.cards)])
    backbone = next(scene for scene, game in _moves("backbone") if scene.cards and game.foundation > 60)
    return [
        first_draw,
        turning,
        run._replace(name=f"a run of {run.cards}", name_of_undo="its undo"),
        finish._replace(name="a late restart", move="restart"),
        finish._replace(name="the automatic finish"),
        backbone._replace(name="Backbone: a move"),
        backbone._replace(name="Backbone: a late restart", move="restart"),
    ]
