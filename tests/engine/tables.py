"""Positions and games for tests to start from."""

import json
import random
from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from impatience_engine import Game, View
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.cards import BY_NAME
from impatience_engine.moves import PILE_NAMES
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS

VECTORS = [
    json.loads(line)
    for name in ("games.jsonl", "freecell.jsonl")
    for line in (Path(__file__).parent / name).read_text("utf-8").splitlines()
]

SOLVABLE = [name for name, variant in VARIANTS.items() if not variant.why_unsolvable]

variants = st.sampled_from(list(VARIANTS))
seeds = st.integers(0, 10**9).map(str)


def winning_game(variant):
    """The seed and the moves of the variant's shortest win among the vectors, or else of a bot's win."""
    wins = [vector for vector in VECTORS if vector["variant"] == variant and vector["kind"] == "win"]
    shortest = min(wins or [_bots_win(variant)], key=lambda vector: len(vector["moves"]))
    return shortest["seed"], shortest["moves"].split()


@cache
def _bots_win(variant):
    for seed in map(str, range(1000)):
        game = Game(variant, seed)
        moves = [move.text for _, move in turns(game, Bot(Level.HARD, seeded_chance(seed)))]
        if game.is_cleared:
            return {"seed": seed, "moves": " ".join(moves)}
    raise AssertionError(f"the hard bot won none of 1,000 deals of {variant}")


def table(variant, foundations=(), score=0, recycles=0, **piles):
    """A position from text such as t1="4C | KS QH", where the cards before the bar are face down."""
    rules = VARIANTS[variant]
    cards = tuple(
        bytes(BY_NAME[name] for name in piles.get(pile, "").replace("|", "").split())
        for pile in PILE_NAMES[: rules.pile_count]
    )
    columns = [piles.get(pile, "") for pile in PILE_NAMES[: rules.columns]]
    face_down = bytes(len(text.partition("|")[0].split()) if "|" in text else 0 for text in columns)
    return Table(rules, cards, face_down, bytes(foundations).ljust(4 * rules.decks, b"\0"), score, recycles)


def wander(variant, seed, steps):
    """Yield one game after each of up to `steps` legal moves: hints for progress, and random ones for breadth."""
    game, chance = Game(variant, seed), random.Random(seed)
    # A hint that looks ahead takes milliseconds.
    hinted = 0.05 if VARIANTS[variant].own_hints else 0.6
    yield game
    for _ in range(steps):
        choices = [move for move in game.legal_moves() if move != "restart" or chance.random() < 0.05]
        if not choices:
            return
        game.play((chance.random() < hinted and game.hint()) or chance.choice(choices))
        yield game


def cards_shown(view: View):
    return [card for pile in view.piles.values() for card in pile if card]
