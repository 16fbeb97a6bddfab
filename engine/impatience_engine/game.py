"""One seat's play: a table with a history."""

from array import array
from copy import copy
from typing import Any, Final, Self, cast

from .cards import names
from .errors import IllegalMove
from .games.notation import AUTO, DRAW, RESTART, STOCK, UNDO, Move
from .hints import hint
from .moves import MOVES, PILE_NAMES, parse_move
from .seeds import clean_seed
from .table import Table
from .variants import find_variant
from .view import View, as_known, view_of

_MOVES_A_CHECKPOINT: Final = 16
"""Only one table in so many is kept, to save memory. Undo plays forward again from the last one kept."""


class Game:
    """A deal being played. A refused move raises, and changes nothing.

    `moves` and `undos` count what was accepted. `peak` is the most cards that have been on the foundations, and
    `peak_ms` is when that was first reached.

    `showed_new_card` says whether the last accepted move turned up a card that this seat had never seen. It is true
    at the deal. A card stays seen through `undo`, `restart` and a recycle, and a draw shows every card that it turns.
    """

    __slots__ = (
        "_checkpoints",
        "_line",
        "_never_seen",
        "_table",
        "moves",
        "peak",
        "peak_ms",
        "showed_new_card",
        "undos",
    )

    def __init__(self, variant: str, seed: str) -> None:
        self._table = Table.deal(find_variant(variant), clean_seed(seed))
        self._checkpoints = [self._table]
        self._line = array("H")
        # Cards are uncovered from the top, so those never seen are the lowest so many of each pile as it was dealt.
        self._never_seen = bytearray(map(self._table.hidden_in, range(len(self._table.piles))))
        self.showed_new_card = True
        self.moves = 0
        self.undos = 0
        self.peak = 0
        self.peak_ms = 0

    def copy(self) -> Self:
        """The same game with the same history. Moves on either leave the other as it is."""
        return copy(self)

    def __getstate__(self) -> tuple[Any, dict[str, Any]]:
        """Gives `copy.copy` its own history, since a shared one would corrupt the original's undo."""
        attributes, slots = cast(tuple[Any, dict[str, Any]], super().__getstate__())
        return attributes, slots | {name: slots[name][:] for name in ("_checkpoints", "_line", "_never_seen")}

    @property
    def score(self) -> int:
        return self._table.score

    @property
    def foundation(self) -> int:
        """The cards on the foundations now."""
        return self._table.on_foundations

    @property
    def is_cleared(self) -> bool:
        return self._table.is_cleared

    @property
    def percent(self) -> int:
        """How near the visible table is to a certain win: 100 exactly when `auto` is legal or the table is cleared."""
        return self._table.percent

    @property
    def seen(self) -> dict[tuple[str, int], str]:
        """Every card shown so far, by where it was dealt: its pile's name, and its index from the bottom."""
        return {
            (PILE_NAMES[pile], index): name
            for pile, (cards, unseen) in enumerate(zip(self._checkpoints[0].piles, self._never_seen, strict=True))
            for index, name in enumerate(names(cards[unseen:]), start=unseen)
        }

    def view(self) -> View:
        return view_of(self._table)

    def legal_moves(self) -> list[str]:
        table = self._table
        can_go_back = table.variant.allows_undo and bool(self._line) and not table.is_cleared
        words = {DRAW: table.can_draw, UNDO: can_go_back, RESTART: can_go_back, AUTO: table.can_auto}
        return [move.text for move, is_legal in words.items() if is_legal] + [move.text for move in table.plays()]

    def hint(self) -> str | None:
        """A useful move, judged only by the cards seen so far; None if nothing helps."""
        move = None if self.is_cleared else hint(as_known(self._table, self._never_seen[STOCK]))
        return move.text if move else None

    def play(self, move: str, ms: int = 0) -> list[str]:
        """Make a move at `ms` on the race's clock, and return the cards that it turned face up."""
        parsed = parse_move(move)
        if self._table.is_cleared:
            raise IllegalMove("the table is cleared, and takes no further move")
        turned, is_new = b"", False
        if parsed is UNDO or parsed is RESTART:
            self._go_back(parsed)
        else:
            table, turned = self._table.play(parsed)
            self._table = table
            self._line.append(parsed.code)
            if len(self._line) % _MOVES_A_CHECKPOINT == 0:
                self._checkpoints.append(table)
            if turned:
                pile = STOCK if parsed is DRAW else parsed.source
                if is_new := (hidden := table.hidden_in(pile)) < self._never_seen[pile]:
                    self._never_seen[pile] = hidden
            if parsed is not DRAW and (count := table.on_foundations) > self.peak:
                self.peak, self.peak_ms = count, ms
        self.showed_new_card = is_new
        self.moves += 1
        return names(turned)

    def _go_back(self, move: Move) -> None:
        if not self._table.variant.allows_undo:
            raise IllegalMove(f"{self._table.variant.name} has no {move.text}")
        if not self._line:
            raise IllegalMove("there is no move to take back")
        if move is UNDO:
            self._line.pop()
            self.undos += 1
        else:
            del self._line[:]
        checkpoint = len(self._line) // _MOVES_A_CHECKPOINT
        del self._checkpoints[checkpoint + 1 :]
        table = self._checkpoints[checkpoint]
        for code in self._line[checkpoint * _MOVES_A_CHECKPOINT :]:
            table = table.play(MOVES[code])[0]
        self._table = table


def table_of(game: Game) -> Table:
    """A game's position. It is a function so that `Table` stays out of the public interface."""
    return game._table
