"""Small positions, and a search of them that knows nothing but the engine's own moves."""

import random
from dataclasses import replace
from itertools import count, permutations

from impatience_engine.cards import KING
from impatience_engine.games.backbone.piles import COCCYX, LEFT_SPINE, RIGHT_SPINE
from impatience_engine.games.freecell.piles import COUNTED
from impatience_engine.games.notation import DRAW, FOUNDATION, STOCK, WASTE
from impatience_engine.moves import parse_move
from impatience_engine.table import Table


def polls(limit):
    """A timer that counts work, not time."""
    asked = count()
    return lambda: next(asked) >= limit


def clears(table, moves):
    for move in moves:
        table = table.play(parse_move(move))[0]
    return table.is_cleared


def can_be_won(table, most_positions):
    """By trying every legal move but `auto`. None if there are too many positions."""
    columns = table.variant.columns
    counts_recycles = table.variant.max_recycles is not None
    seen, waiting = set(), [table]
    while waiting:
        table = waiting.pop()
        if table.is_cleared:
            return True
        tableau = tuple(sorted(zip(table.piles, table.face_down, strict=False)))
        others = table.piles[columns:]
        key = (tableau, frozenset(others) if table.variant.cells else others, counts_recycles and table.recycles)
        if key in seen:
            continue
        seen.add(key)
        if len(seen) > most_positions:
            return None
        plays = [*table.plays(), *_counted_plays(table)]
        moves = [DRAW] * table.can_draw + sorted(plays, key=lambda move: move.target == FOUNDATION)
        waiting += [table.play(move)[0] for move in moves]
    return False


def _counted_plays(table):
    """FreeCell's moves of a part of a run to an empty column, which `plays` leaves out."""
    variant = table.variant
    for source, gap in permutations(range(variant.columns), 2) if variant.family == "freecell" else ():
        if table.piles[source] and not table.piles[gap]:
            yield from (COUNTED[source, gap, part] for part in range(1, variant.cards_that_fit(table, source, gap)))


def endgame(variant, seed):
    """A few high cards, in an order that tends to be awkward, and then a few random moves."""
    chance = random.Random(seed)
    table = {"klondike": _klondike, "backbone": _backbone, "freecell": _freecell}[variant.family](variant, chance)
    for _ in range(chance.randrange(5)):
        if moves := [DRAW] * table.can_draw + list(table.plays()):
            table = table.play(chance.choice(moves))[0]
    return table


def _cards_above(heights, chance):
    """Shuffled with a random lean towards high cards last, where they cover the low ones."""
    lean = chance.random()
    cards = [index % 4 * 13 + rank for index, height in enumerate(heights) for rank in range(height, KING + 1)]
    return sorted(cards, key=lambda card: card % 13 * lean + chance.random() * 5)


def _klondike(variant, chance):
    heights = [chance.randint(6, 10) for _ in range(4)]
    piles = [b""] * FOUNDATION
    # With all seven columns, so few cards would nearly always find room.
    columns = chance.randint(2, 5)
    places = [*range(columns), *chance.choices([STOCK, WASTE], k=chance.randint(1, 3))]
    for card in _cards_above(heights, chance):
        piles[chance.choice(places)] += bytes([card])
    face_down = bytes(max(len(cards) - 1, 0) for cards in piles[:columns])
    return Table(replace(variant, columns=columns), tuple(piles), face_down, bytes(heights), 0, 0)


def _freecell(variant, chance):
    heights = [chance.randint(6, 11) for _ in range(4)]
    piles = [b""] * variant.pile_count
    # With all the columns and cells, so few cards would always find room.
    columns, cells = chance.randint(2, 5), variant.reserve[: chance.choice([0, 1, 1, 2, 2, 3])]
    for card in _cards_above(heights, chance):
        piles[chance.randrange(columns)] += bytes([card])
    smaller = replace(variant, columns=columns, reserve=cells, cells=cells)
    return Table(smaller, tuple(piles), bytes(columns), bytes(heights), 0, 0)


def _backbone(variant, chance):
    heights = [13] * 8
    for own in chance.sample(range(4), chance.randint(1, 3)):
        heights[own], heights[own + 4] = chance.randint(8, 11), chance.randint(9, 12)
    piles = [b""] * FOUNDATION
    columns = chance.choice([1, 1, 2, 2, 3, 4])
    cards = _cards_above(heights, chance)
    for pile in [*range(columns), COCCYX]:
        if cards and chance.random() < 0.8:
            piles[pile] = bytes([cards.pop(chance.randrange(len(cards)))])
    for card in cards:
        piles[chance.choice([LEFT_SPINE, LEFT_SPINE, RIGHT_SPINE, STOCK, WASTE])] += bytes([card])
    return Table(
        replace(variant, columns=columns), tuple(piles), bytes(columns), bytes(heights), 0, chance.randrange(2)
    )
