import json

import pytest
from typer.testing import CliRunner

from impatience_cli.main import app
from impatience_engine import Game


def solve(*arguments):
    return CliRunner().invoke(app, ["solve", *arguments])


def is_cleared_by(variant, seed, moves):
    game = Game(variant, seed)
    for move in moves:
        game.play(move)
    return game.is_cleared


def test_json_has_a_line_for_each_seed_as_it_was_typed():
    result = solve("--variant", " Klondike-1", "--json", "Apple ", "apple", "Яблоко")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["seed"] for line in lines] == ["Apple ", "apple", "Яблоко"]
    assert lines[0] == {"seed": "Apple ", "verdict": "winnable", "moves": lines[1]["moves"]}
    assert is_cleared_by("klondike-1", "apple", lines[0]["moves"])


def test_a_numbered_freecell_deal_is_solved_from_any_position():
    result = solve("--variant", "freecell", "--seconds", "600", "--json", "--moves", "t1>e3 t2>e1", "MS:1")
    assert is_cleared_by("freecell", "ms:1", ["t1>e3", "t2>e1", *json.loads(result.stdout)["moves"]])


def test_the_time_limit_gives_unknown():
    result = solve("--variant", "backbone", "--seconds", "1e-9", "--json", "apple")
    assert json.loads(result.stdout) == {"seed": "apple", "verdict": "unknown", "moves": []}


def test_it_starts_from_the_position_after_some_moves():
    result = solve("--json", "--moves", "Draw, draw*2 undo", "apple")
    assert is_cleared_by("klondike-1", "apple", ["draw", "draw", *json.loads(result.stdout)["moves"]])


def test_a_line_printed_for_people_can_be_given_back_as_moves():
    headline, line = solve("apple").stdout.split("\n", 1)
    assert headline.startswith("apple: winnable in ")
    assert "already cleared" in solve("--moves", line, "apple").stdout


def test_several_deals_are_summed_up_and_seeds_are_not_markup():
    printed = solve("--variant", "vegas", "--moves", "draw*24", "[/red]", "1").stdout
    assert "[/red]: unwinnable" in printed
    assert printed.endswith("2 deals: 0 winnable, 2 unwinnable, 0 unknown\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--variant", "spider", "apple"], "expected one of the variants"),
        (["apple", " "], "a seed has 1 to 64 characters"),
        (["--moves", "draw f>t1", "apple"], "move 2 of --moves: nothing leaves a foundation"),
        (["--moves", "jump", "apple"], "move 1 of --moves: expected a move"),
        (["--seconds", "0", "apple"], "expected a number above 0"),
        (["--seconds", "nan", "apple"], "expected a number above 0"),
    ],
)
def test_bad_input_is_refused_before_any_deal_is_solved(arguments, complaint):
    result = solve("--json", *arguments)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert complaint in result.stderr
