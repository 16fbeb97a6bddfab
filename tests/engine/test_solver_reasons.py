"""The depth-first searches leave steps untried, on the strength of why other steps lost."""

import os
from collections import Counter
from itertools import islice

import pytest

from impatience_engine.games.klondike.solver import KlondikePuzzle
from impatience_engine.games.klondike.solver_cards import GAP, OWN_PLACE
from impatience_engine.games.klondike.solver_state import packed
from impatience_engine.solver import depth_first
from impatience_engine.solver.depth_first import Descent, dives, proof
from impatience_engine.table import Table
from impatience_engine.variants import KLONDIKE_1, VARIANTS

from .endgames import can_be_won, endgame

POSITIONS = int(os.environ.get("SOLVER_POSITIONS", 200))
klondikes = pytest.mark.parametrize("variant", ["klondike-1", "klondike-3", "vegas"])


def outcome(searching):
    while True:
        try:
            next(searching)
        except StopIteration as end:
            return end.value


@klondikes
def test_proofs_and_dives_agree_with_a_plain_exhaustive_search(monkeypatch, variant):
    """Dives this short start again many times, even on a small position."""
    monkeypatch.setattr(depth_first, "STATES_A_POLL", 30)
    compared = Counter()
    for seed in range(POSITIONS, 2 * POSITIONS):
        table = endgame(VARIANTS[variant], seed)
        puzzle, expected = KlondikePuzzle(table), can_be_won(table, most_positions=500)
        for path in (outcome(proof(puzzle)), outcome(dives(puzzle))):
            assert expected in (None, path is not None), seed
            assert path is None or puzzle.is_won(path[-1]), seed
        compared[expected] += 1
    assert min(compared[True], compared[False]) > POSITIONS / 10


def check_reasons(puzzle, most):
    """Gives lost states a spare place of every kind that is said not to matter, and tries every child from there."""
    descent = Descent(puzzle, order=lambda choice: choice[0])
    list(islice(descent.run(), 2))
    # With spare places, a deadlock that is missed would take minutes to search, so every state is tested for one.
    puzzle._likeness = ~0
    seen = set()
    reasons = list(islice(descent.reasons.items(), most))
    for state, reason in reasons:
        spare = sum(unit for unit in set(OWN_PLACE) if not reason & unit * 3) + GAP * (reason < GAP)
        waiting = [state + packed(places=spare)]
        while waiting:
            reached = waiting.pop()
            assert not puzzle.is_won(reached)
            _, choices = puzzle.choices(reached)
            fresh = {child for _, _, child, _ in choices} - seen
            seen |= fresh
            waiting += fresh
    return len(reasons)


@klondikes
def test_a_lost_endgame_stays_lost_with_spare_places_outside_its_reason(variant):
    puzzles = (KlondikePuzzle(endgame(VARIANTS[variant], seed)) for seed in range(5 * POSITIONS))
    assert sum(check_reasons(puzzle, most=20) for puzzle in puzzles) > POSITIONS


@klondikes
def test_so_does_a_position_of_a_whole_deal(variant):
    puzzles = (KlondikePuzzle(Table.deal(VARIANTS[variant], str(seed))) for seed in range(POSITIONS))
    assert sum(check_reasons(puzzle, most=5) for puzzle in puzzles) > POSITIONS / 2


def test_a_search_that_forgets_its_reasons_reaches_the_same_verdicts(monkeypatch):
    puzzles = [KlondikePuzzle(endgame(KLONDIKE_1, seed)) for seed in range(50)]
    remembering = [outcome(proof(puzzle)) is None for puzzle in puzzles]
    monkeypatch.setattr(depth_first, "STATES_A_POLL", 3)
    monkeypatch.setattr(depth_first, "MAX_STATES", 2)
    assert [outcome(proof(puzzle)) is None for puzzle in puzzles] == remembering
