"""Variants that nobody has shipped, to show what a new entry or a new family may rely on."""

from dataclasses import fields, replace
from itertools import islice

import pytest

from impatience_engine import Game, IllegalMove, packing
from impatience_engine.bots import Bot, Grade, Level, grade
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.errors import NoSolver
from impatience_engine.game import table_of
from impatience_engine.games.notation import AUTO, DRAW, STOCK, WASTE, Move
from impatience_engine.games.variant import Variant
from impatience_engine.moves import MOVES, PILE_NAMES
from impatience_engine.solver import Analysis, analyse, solve
from impatience_engine.table import Table
from impatience_engine.variants import BACKBONE, KLONDIKE_1, KLONDIKE_3, VARIANTS, VEGAS
from impatience_engine.view import view_of

from .endgames import polls


def without_family(variant, cls=Variant):
    return cls(*(getattr(variant, field.name) for field in fields(Variant) if not field.kw_only))


NEW = {
    "draw two": replace(KLONDIKE_3, cards_a_draw=2),
    "three passes": replace(KLONDIKE_1, max_recycles=2, empty_before_auto=(STOCK, WASTE)),
    "draw three, once": replace(VEGAS, cards_a_draw=3),
    "late auto": replace(KLONDIKE_1, empty_before_auto=(STOCK, WASTE)),
    "any card in a gap": replace(KLONDIKE_1, fills_a_gap=BACKBONE.fills_a_gap),
    "in suit": replace(KLONDIKE_1, builds_on=BACKBONE.builds_on),
    "single cards": replace(KLONDIKE_1, moves_runs=False),
    "backbone, three passes": replace(BACKBONE, max_recycles=2),
    "backbone, endless": replace(BACKBONE, max_recycles=None),
    "backbone, runs": replace(BACKBONE, moves_runs=True),
    "no family": without_family(KLONDIKE_1),
}


@pytest.fixture(params=NEW)
def name(request, monkeypatch):
    monkeypatch.setitem(VARIANTS, "new", replace(NEW[request.param], name="new"))
    return "new"


def test_the_solver_refuses_rules_that_it_does_not_know_and_the_coach_says_unknown(name):
    with pytest.raises(NoSolver, match=r"new can't be solved: \w+"):
        solve(table_of(Game(name, "1")), polls(5))
    assert analyse(name, "1", ["draw"], lambda: polls(5)) == Analysis("unknown")


def test_bots_play_any_variant_to_an_end(name):
    for level in Level:
        game = Game(name, "1")
        assert 8 <= sum(1 for _ in islice(turns(game, Bot(level, seeded_chance("luck"))), 2000)) < 2000


@pytest.mark.parametrize("name", ["three passes"], indirect=True)
def test_with_three_passes_bots_use_them_all_and_deals_are_graded(name):
    games = [Game(name, str(seed)) for seed in range(6)]
    for game in games:
        list(turns(game, Bot(Level.MEDIUM, seeded_chance("luck"))))
    assert max(game.view().recycles for game in games) == 2
    assert any(game.is_cleared for game in games)
    assert len({grade(name, str(seed)) for seed in range(6)} & set(Grade)) > 1


def test_a_change_of_score_or_of_undo_keeps_the_solver():
    plain = replace(KLONDIKE_1, name="plain", allows_undo=False, scoring=VEGAS.scoring)
    assert solve(Table.deal(plain, "1"), polls(30)) == solve(Table.deal(KLONDIKE_1, "1"), polls(30))


def test_codes_have_no_gap_and_no_two_moves_share_a_code_or_a_text():
    assert [move.code for move in MOVES] == list(range(len(MOVES)))
    assert len({move.text for move in MOVES}) == len(MOVES)


def test_codes_beyond_one_byte_are_packed_among_the_others(monkeypatch):
    moves = [Move(f"move {code}", code) for code in range(1000)]
    monkeypatch.setattr(packing, "MOVES", moves)
    timed = [(0, 5), (126, 70_000), (127, 0), (128, 70_000), (999, 9), (3, 1)]
    packed = b"".join(packing.pack_move(moves[code], gap) for code, gap in timed)
    times = [5, 70_005, 70_005, 140_005, 140_014, 140_015]
    assert list(packing.unpack_moves(packed)) == [
        (ms, f"move {code}") for ms, (code, _) in zip(times, timed, strict=True)
    ]


def test_a_family_may_have_no_stock_piles_that_take_cards_and_counts_in_its_moves(monkeypatch):
    cell = len(PILE_NAMES)
    for module in ("table", "games.variant"):
        monkeypatch.setattr(f"impatience_engine.{module}.PILE_NAMES", (*PILE_NAMES, "e1"))

    class Open(Variant):
        def cards_moved_by(self, table, move):
            return move.count or 1

        def is_win_certain(self, table):
            return False

    def lay_out(order):
        return {column: order[column::7] for column in range(7)}, bytes(7)

    variant = replace(without_family(KLONDIKE_1, Open), cards_a_draw=0, lay_out=lay_out)
    assert not {"s", "w"} & view_of(Table.deal(variant, "1")).piles.keys()
    dealt = Table.deal(replace(variant, reserve=(cell,)), "1")
    for move in (DRAW, AUTO):
        with pytest.raises(IllegalMove):
            dealt.play(move)
    assert dealt.play(Move("t1>e1", 200, 0, cell))[0].piles[cell] == dealt.piles[0][-1:]
    assert dealt.play(Move("t1>t2:3", 201, 0, 1, count=3))[0].piles[1] == dealt.piles[1] + dealt.piles[0][-3:]
    for move in (Move("e1>t1", 202, cell, 0), Move("t1>e1", 200, 0, cell), Move("t1>t2:1", 203, 0, 1, 1)):
        with pytest.raises(IllegalMove):
            Table.deal(KLONDIKE_1, "1").play(move)
