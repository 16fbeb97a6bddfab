"""What is particular to FreeCell's solver and bots. The tests that every variant shares cover the rest."""

from statistics import mean, median

import pytest

from impatience_engine import Game
from impatience_engine.bots import Bot, Level, play_out
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.cards import names
from impatience_engine.game import table_of
from impatience_engine.games.freecell.rules import FREECELL
from impatience_engine.games.freecell.solver_cards import safe_cards
from impatience_engine.solver import Verdict, analyse, solve

from .endgames import can_be_won, clears, polls
from .tables import table


def after(seed, moves):
    game = Game("freecell", seed)
    for move in moves:
        game.play(move)
    return game


@pytest.mark.parametrize("number", [1, 2, 3, 178, 1941, 32000])
def test_numbered_deals_are_won_by_short_lines(number):
    verdict, moves = solve(table_of(Game("freecell", f"ms:{number}")), polls(500))
    assert verdict is Verdict.WINNABLE
    assert after(f"ms:{number}", moves).is_cleared
    assert len(moves) < 130


def test_deal_11982_is_proved_unwinnable():
    assert solve(table_of(Game("freecell", "ms:11982")), polls(1000)) == (Verdict.UNWINNABLE, [])


@pytest.mark.parametrize(
    ("heights", "safe"),
    [
        ([0, 1, 2, 0], "AC 2D AS"),
        ([6, 6, 2, 6], "7D 3H"),
        ([5, 6, 4, 5], "6C 7D 5H 6S"),
        ([5, 6, 3, 5], "4H"),
        ([4, 6, 6, 5], "5C 6S"),
        ([13, 13, 13, 12], "KS"),
    ],
)
def test_a_card_is_safe_once_all_that_could_need_it_can_go_home(heights, safe):
    assert names(safe_cards(bytes(heights))) == safe.split()


def test_the_coach_finds_the_move_that_lost_a_bots_game_and_a_plain_search_agrees():
    verdicts, plainly = [], []
    for seed in map(str, range(8)):
        moves = [move.text for _, move in turns(Game("freecell", seed), Bot(Level.EASY, seeded_chance(seed)))]
        analysis = analyse("freecell", seed, moves, lambda: polls(200))
        verdicts.append(analysis.verdict)
        assert clears(table_of(after(seed, moves[: analysis.winnable_after])), analysis.line)
        if analysis.verdict == "lost":
            plainly.append(can_be_won(table_of(after(seed, moves[: analysis.lost_by])), most_positions=1500))
    assert False in plainly
    assert True not in plainly
    assert set(verdicts) <= {"cleared", "winnable", "lost"}


def test_each_level_wins_more_than_the_one_below():
    easy, medium, hard = (
        sum(
            play_out(table_of(Game("freecell", f"wins {number}")), level, seeded_chance("luck")).is_cleared
            for number in range(30)
        )
        for level in Level
    )
    assert 3 < easy < medium < hard


@pytest.mark.parametrize("level", Level)
def test_a_bot_stops_when_its_only_moves_go_to_and_fro(level):
    tops = {"t1": "AC 8S 7H", "t2": "AD 8C", "t3": "AH 4C", "t4": "AS 4S", "t5": "2C QC", "t6": "2D QS"}
    position = table("freecell", **tops, t7="2H TC", t8="2S TS", e1="KC", e2="KD", e3="KH", e4="KS")
    bot = Bot(level, seeded_chance("luck"))
    move = bot.choose(position)
    assert move.text == "t1>t2"
    position = position.play(move)[0]
    assert [move.text for move in position.plays()] == ["t2>t1"]
    assert bot.choose(position) is None


@pytest.mark.parametrize(("level", "minutes"), [(Level.EASY, 6), (Level.MEDIUM, 2.7), (Level.HARD, 1.6)])
def test_a_bot_studies_the_deal_thinks_before_its_plans_and_wins_in_a_persons_time(level, minutes):
    totals, looks, others = [], [], []
    for number in range(12):
        game, bot = Game("freecell", f"pace {number}"), Bot(level, seeded_chance(f"{number}"))
        pauses = [bot.pause_s(known, move) for known, move in turns(game, bot)]
        looks.append(pauses[0])
        others += pauses[1:]
        if game.is_cleared:
            totals.append(sum(pauses))
    assert mean(totals) / 60 == pytest.approx(minutes, rel=0.25)
    assert median(others) < min(looks) <= max(looks) < FREECELL.first_move_within_s
    assert 3 * median(others) < max(others) < 40
