"""Whole games, in which a bot is told only what a racer is."""

from collections.abc import Iterator

from ..cards import UNKNOWN
from ..game import Game, table_of
from ..games.notation import DRAW, STOCK, WASTE, Move
from ..table import Table
from ..view import as_known, follow, table_from_view
from .bot import Bot
from .chance import Chance
from .levels import Level


def turns(game: Game, bot: Bot) -> Iterator[tuple[Table, Move]]:
    """Let a bot play a game on to its end, and yield what it knew and chose before each move is made."""
    known = table_from_view(table_of(game).variant, game.view())
    while move := bot.choose(known):
        yield known, move
        known = follow(known, move, game.play(move.text))


def play_out(deal: Table, level: Level, chance: Chance) -> Table:
    """A deal as a bot leaves it: cleared, or stuck. It plays as in `turns`, but faster, since it keeps no history."""
    bot, known = Bot(level, chance), as_known(deal, len(deal.piles[STOCK]))
    while move := bot.choose(known):
        known, turned = known.play(move)
        if UNKNOWN in turned:
            known = _with_faces(known, deal, move, len(turned))
    return known


def _with_faces(known: Table, deal: Table, move: Move, count: int) -> Table:
    """Fills in the cards that a move has just shown for the first time. Until then they lay where they were dealt."""
    piles = list(known.piles)
    source, shown_on = (STOCK, WASTE) if move is DRAW else (move.source, move.source)
    hidden = known.hidden_in(source)
    piles[shown_on] = piles[shown_on][:-count] + deal.piles[source][hidden : hidden + count][::-1]
    return Table(known.variant, tuple(piles), known.face_down, known.foundations, known.score, known.recycles)
