"""What a seat had seen when it made each move."""

from collections.abc import Generator, Iterable
from typing import Final, NamedTuple

from ..cards import Card, rank
from ..games.notation import DRAW, FOUNDATION, RESTART, STOCK, UNDO, Move
from ..race import QUICKEST_REACTION_MS
from ..table import Table
from .arrivals import TOGETHER_MS, Arrival
from .timing import is_play

_UNDOS_AS_A_RESTART: Final = 10
"""So many undos in a row, if they end near the deal, are a restart by other means."""
_SHORTEST_BEAT_MS: Final = 100
"""The page sends a safe card home 160 ms after the move before. The network's jitter may bring the two closer."""


class Restart(NamedTuple):
    moves_before: int
    """The count includes the restart itself."""
    plays_before: int
    cards_seen: int
    """How many of the cards that were dealt face down had been seen."""


class Reading(NamedTuple):
    is_cleared: bool
    hidden_cards: int
    moves: list[Arrival]
    """The moves, with each play's earliest time raised to when the cards that it needs were first shown."""
    unseen_plays: list[int]
    """The number of each move that needed a card which the racer can't yet have seen."""
    new_card_plays: set[int]
    """The number of each move that needed a card which the move before had shown."""
    last_restart: Restart | None
    wasted_moves: int
    """Since the last restart: undos, and moves that only led back to an earlier position."""


def read_play(dealt: Table, moves: Iterable[Arrival]) -> Generator[None, None, Reading]:
    """Plays the moves through, and yields at each.

    Unlike `Game` it keeps every position, so that thousands of undos cost little.
    """
    line, never_seen = [dealt], [dealt.hidden_in(pile) for pile in range(len(dealt.piles))]
    hidden_cards, shown_ms, unseen_plays = sum(never_seen), dict[Card, int](), []
    known: list[Arrival] = []
    just_shown, new_card_plays = b"", set[int]()
    restart, plays, undos, undos_in_a_row = None, 0, 0, 0
    for number, arrival in enumerate(moves, start=1):
        yield
        known.append(arrival)
        move, ms, earliest_ms, follows_a_silence, _ = arrival
        new_cards, just_shown = just_shown, b""
        undos_in_a_row = undos_in_a_row + 1 if move is UNDO else 0
        if move is UNDO or move is RESTART:
            del line[-1 if move is UNDO else 1 :]
            undos += 1
            if move is RESTART or len(line) <= _UNDOS_AS_A_RESTART <= undos_in_a_row:
                restart, undos = Restart(number, plays, hidden_cards - sum(never_seen)), 0
            continue
        table, turned = line[-1].play(move)
        if is_play(move):
            plays += 1
            # On a live link a player may tap a card unseen, and the page plays it the moment that its face arrives.
            seen_by_ms = ms - (QUICKEST_REACTION_MS if follows_a_silence else TOGETHER_MS)
            needed = cards_needed(line[-1], move, table)
            shown = [shown_ms[card] for card in needed if card in shown_ms]
            if any(card in new_cards for card in needed):
                new_card_plays.add(number)
            if shown and max(shown) > seen_by_ms:
                unseen_plays.append(number)
            pause_ms = ms - (known[number - 2].ms if number > 1 else 0)
            is_automatic = pause_ms >= _SHORTEST_BEAT_MS and sends_a_safe_card(line[-1], move)
            known[number - 1] = Arrival(move, ms, max([earliest_ms, *shown]), follows_a_silence, is_automatic)
        pile = STOCK if move is DRAW else move.source
        if turned and table.hidden_in(pile) < never_seen[pile]:
            never_seen[pile] = table.hidden_in(pile)
            shown_ms.update(dict.fromkeys(turned, ms))
            just_shown = turned
        line.append(table)
    repeats = len(line) - len({(table.piles, table.face_down) for table in line})
    return Reading(line[-1].is_cleared, hidden_cards, known, unseen_plays, new_card_plays, restart, undos + repeats)


def sends_a_safe_card(table: Table, move: Move) -> bool:
    """Whether the card is an ace or a two, or all that could be built on it are home. Every safe card is such a one."""
    if move.target != FOUNDATION:
        return False
    card = table.piles[move.source][-1]
    return rank(card) <= 1 or not any(
        height < rank(card) and table.variant.builds_on(13 * (index % 4) + rank(card) - 1, card)
        for index, height in enumerate(table.foundations)
    )


def cards_needed(before: Table, move: Move, after: Table) -> list[Card]:
    """The card that is played, and the one that it goes on."""
    played = before.piles[move.source][len(after.piles[move.source])]
    return [played] if move.target == FOUNDATION else [played, *before.piles[move.target][-1:]]
