"""Positions and games for tests to start from."""

import json
import random
from pathlib import Path

from hypothesis import strategies as st

from impatience_engine import Game, View
from impatience_engine.cards import BY_NAME
from impatience_engine.moves import FOUNDATION, PILE_NAMES
from impatience_engine.table import Table
from impatience_engine.variants import VARIANTS

VECTORS = [json.loads(line) for line in (Path(__file__).parent / "games.jsonl").read_text("utf-8").splitlines()]

variants = st.sampled_from(list(VARIANTS))
seeds = st.integers(0, 10**9).map(str)


def winning_game(variant):
    """The seed and the moves of the variant's shortest win among the vectors."""
    wins = [vector for vector in VECTORS if vector["variant"] == variant and vector["kind"] == "win"]
    shortest = min(wins, key=lambda vector: len(vector["moves"]))
    return shortest["seed"], shortest["moves"].split()


def table(variant, foundations=(), score=0, recycles=0, **piles):
    """A position from text such as t1="4C | KS QH", where the cards before the bar are face down."""
    rules = VARIANTS[variant]
    cards = tuple(
        bytes(BY_NAME[name] for name in piles.get(pile, "").replace("|", "").split())
        for pile in PILE_NAMES[:FOUNDATION]
    )
    columns = [piles.get(pile, "") for pile in PILE_NAMES[: rules.columns]]
    face_down = bytes(len(text.partition("|")[0].split()) if "|" in text else 0 for text in columns)
    return Table(rules, cards, face_down, bytes(foundations).ljust(4 * rules.decks, b"\0"), score, recycles)


def wander(variant, seed, steps):
    """Yield one game after each of up to `steps` legal moves: hints for progress, and random ones for breadth."""
    game, chance = Game(variant, seed), random.Random(seed)
    yield game
    for _ in range(steps):
        choices = [move for move in game.legal_moves() if move != "restart" or chance.random() < 0.05]
        if not choices:
            return
        game.play((chance.random() < 0.6 and game.hint()) or chance.choice(choices))
        yield game


def cards_shown(view: View):
    return [card for pile in view.piles.values() for card in pile if card]
