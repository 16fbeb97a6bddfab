"""`impatience replay`."""

import time
from collections import deque

from rich.columns import Columns
from rich.console import Group
from rich.live import Live
from rich.text import Text

from impatience_engine import Game, Replay, ReplaySeat
from impatience_engine.game import table_of
from impatience_engine.games.variant import Variant
from impatience_engine.moves import PILE_NAMES
from impatience_engine.seeds import clean_seed
from impatience_engine.variants import find_variant

from .display import console

_SUITS = {"C": "♣", "D": "♦", "H": "♥", "S": "♠"}
_WIDTH = 4
_GAP = 4
_NARROWEST = 34


class _Playing:
    def __init__(self, replay: Replay, seat: ReplaySeat) -> None:
        self.seat = seat
        self.game = Game(replay.variant, replay.seed)
        self.last_move = ""
        self._to_come = deque(seat.moves)

    def play_until(self, ms: float) -> None:
        while self._to_come and self._to_come[0][0] <= ms:
            self.last_move = self._to_come.popleft()[1]
            self.game.play(self.last_move)


def show_replay(replay: Replay, speed: float, at_s: float | None, number: int | None) -> None:
    """Plays in a terminal. Elsewhere, or at a given moment, it prints one picture."""
    seats = [_Playing(replay, seat) for seat in (replay.seats if number is None else [replay.seats[number]])]
    length_ms = max(max(seat.done_ms or 0, seat.moves[-1][0] if seat.moves else 0) for seat in replay.seats)
    if at_s is None and console.is_terminal:
        began = time.monotonic()
        with Live(console=console, auto_refresh=False, transient=True) as live:
            while (ms := (time.monotonic() - began) * 1000 * speed) < length_ms:
                live.update(_screenful(replay, seats, ms), refresh=True)
                time.sleep(0.05)
    console.print(_picture(replay, seats, length_ms if at_s is None else min(at_s * 1000, length_ms)), soft_wrap=False)


def _screenful(replay: Replay, seats: list[_Playing], ms: float) -> Group:
    """A moving picture can't scroll, so seats whose tables don't fit side by side get a line each."""
    across = max((console.width + _GAP) // (_width(seats[0].game) + _GAP), 1)
    lines = []
    for number, playing in enumerate(seats[across:], across):
        playing.play_until(ms)
        line = f"--seat {number}: {playing.game.foundation:3} home  {_printable(playing.seat.name)}"
        lines.append(Text(line, no_wrap=True, overflow="ellipsis"))
    return Group(*lines, _picture(replay, seats[:across], ms))


def _picture(replay: Replay, seats: list[_Playing], ms: float) -> Group:
    tables = []
    for playing in seats:
        playing.play_until(ms)
        seat, game = playing.seat, playing.game
        is_done = ms >= (seat.done_ms or 0) and game.moves == len(seat.moves)
        lines = [
            Text(_printable(seat.name) + " (ghost)" * seat.ghost, "bold"),
            Text(f"{seat.status}, place {seat.place}" if is_done else f"last move: {playing.last_move.strip()}"),
            Text(f"{game.foundation} home, {game.moves} moves, score {game.score}"),
        ]
        # Every line is padded to one width, so that the tables don't shift as the text changes.
        for line in lines:
            line.truncate(_width(game), overflow="ellipsis" if console.encoding.startswith("utf") else "crop", pad=True)
        tables.append(Text("\n").join(lines + _table(game)))
    clock = f"{int(ms // 60_000)}:{ms % 60_000 / 1000:04.1f}"
    return Group(Text(f"{_title(replay)} at {clock}"), Columns(tables, padding=(1, _GAP)))


def _title(replay: Replay) -> str:
    variant = find_variant(replay.variant)
    number = variant.deal_number(clean_seed(replay.seed))
    return f"{variant.name} deal {number}" if number else variant.name


def _width(game: Game) -> int:
    return max(_WIDTH * len(_spread_piles(table_of(game).variant)), _NARROWEST)


def _spread_piles(variant: Variant) -> list[str]:
    """The piles that get a column each."""
    return [PILE_NAMES[pile] for pile in (*range(variant.columns), *variant.reserve) if pile not in variant.cells]


def _table(game: Game) -> list[Text]:
    piles, variant = game.view().piles, table_of(game).variant
    cells = [PILE_NAMES[pile] for pile in variant.cells]
    foundations = [_top(cards) for name, cards in piles.items() if name[0] == "f"]
    spread = {name: piles[name] for name in _spread_piles(variant)}
    rows = [
        [_card(cards[row]) if row < len(cards) else _cell("") for cards in spread.values()]
        for row in range(max(map(len, spread.values())))
    ]
    above = [[_cell("f"), *foundations]]
    if variant.cells:
        above.insert(0, [_cell(cells[0][0]), *(_top(piles[name]) for name in cells)])
    if variant.cards_a_draw:
        above.insert(0, [_cell("s"), _cell(str(len(piles["s"]))), _cell("w"), *map(_card, piles["w"][-3:])])
    return [Text().join(line) for line in (*above, map(_cell, spread), *rows)]


def _top(cards: list[str | None]) -> Text:
    return _card(cards[-1]) if cards else _cell("·")


def _card(name: str | None) -> Text:
    if name is None:
        return _cell("##", "dim")
    suit = _SUITS[name[1]] if console.encoding.startswith("utf") else name[1]
    return _cell(name[0].replace("T", "10") + suit, "red" if name[1] in "DH" else "")


def _cell(text: str, style: str = "") -> Text:
    return Text(text.ljust(_WIDTH), style)


def _printable(name: str) -> str:
    """A file's names were never checked by a server, and may hold terminal escapes."""
    return "".join(character if character.isprintable() else "?" for character in name[:40])
