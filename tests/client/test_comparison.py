import pytest

from impatience_client import BotFailed, compare
from impatience_engine import Game
from impatience_engine.cards import UNKNOWN
from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-3")


def test_a_bot_sees_what_a_racer_would_and_its_win_is_counted():
    game, moves = Game("klondike-3", SEED), [*WIN[:9], "undo", "restart", *WIN]

    def scripted(turn):
        assert (turn.view, turn.moves) == (game.view(), game.moves)
        assert set(turn.legal_moves()) == set(game.legal_moves()) - {"undo", "restart"}
        if turn.moves == 0:
            assert sum(pile.count(UNKNOWN) for pile in turn._known.piles) == 45
        game.play(moves[turn.moves])
        return moves[turn.moves]

    result = compare(scripted, "klondike-3", [SEED], level=" Easy", progress=False)
    assert (result.wins.count, result.behind.count, result.ahead.count) == (1, 0, 1 - result.house_wins.count)


def test_rates_have_wilsons_intervals():
    result = compare(lambda turn: None, "klondike-1", 10, level="easy", progress=False)
    assert str(result.wins) == "0.0% (0.0% to 27.8%)"
    assert result.behind.count >= result.house_wins.count
    assert result.behind.low < result.behind.count / 10 <= result.behind.high + 1e-9


def test_a_bot_that_never_stops_is_stopped():
    assert compare(lambda turn: "draw", "klondike-1", 1, level="easy", progress=False).wins.count == 0


@pytest.mark.parametrize(
    ("bot", "cause"),
    [(lambda turn: 1 / 0, "ZeroDivision"), (lambda turn: "t1>t1", "onto itself"), (lambda turn: 7, "returned 7")],
)
def test_a_faulty_bot_is_told_the_seed(bot, cause):
    with pytest.raises(BotFailed, match=f"seed 'pear' of vegas, at move 1.*{cause}") as failure:
        compare(bot, "vegas", ["pear"], progress=False)
    assert failure.value.seed == "pear"


@pytest.mark.parametrize(("seeds", "level"), [(0, "hard"), ("pear", "hard"), (1, "clever")])
def test_bad_arguments_are_named(seeds, level):
    with pytest.raises((TypeError, ValueError), match="expected"):
        compare(lambda turn: None, "vegas", seeds, level=level)
