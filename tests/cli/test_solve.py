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
    result = solve("--variant", " Klondike-1", "--json", "Pizza ", "pizza", "Пицца")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["seed"] for line in lines] == ["Pizza ", "pizza", "Пицца"]
    assert lines[0] == {"seed": "Pizza ", "verdict": "winnable", "moves": lines[1]["moves"]}
    assert is_cleared_by("klondike-1", "pizza", lines[0]["moves"])


def test_the_time_limit_gives_unknown():
    result = solve("--variant", "backbone", "--seconds", "1e-9", "--json", "pizza")
    assert json.loads(result.stdout) == {"seed": "pizza", "verdict": "unknown", "moves": []}


def test_it_starts_from_the_position_after_some_moves():
    result = solve("--json", "--moves", "Draw, draw*2 undo", "pizza")
    assert is_cleared_by("klondike-1", "pizza", ["draw", "draw", *json.loads(result.stdout)["moves"]])


def test_a_line_printed_for_people_can_be_given_back_as_moves():
    headline, line = solve("pizza").stdout.split("\n", 1)
    assert headline.startswith("pizza: winnable in ")
    assert "already cleared" in solve("--moves", line, "pizza").stdout


def test_several_deals_are_summed_up_and_seeds_are_not_markup():
    printed = solve("--variant", "vegas", "--moves", "draw*24", "[/red]", "1").stdout
    assert "[/red]: unwinnable" in printed
    assert printed.endswith("2 deals: 0 winnable, 2 unwinnable, 0 unknown\n")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--variant", "spider", "pizza"], "expected one of the variants"),
        (["pizza", " "], "a seed has 1 to 64 characters"),
        (["--moves", "draw f>t1", "pizza"], "move 2 of --moves: nothing leaves a foundation"),
        (["--moves", "jump", "pizza"], "move 1 of --moves: expected a move"),
        (["--seconds", "0", "pizza"], "expected a number above 0"),
        (["--seconds", "nan", "pizza"], "expected a number above 0"),
    ],
)
def test_bad_input_is_refused_before_any_deal_is_solved(arguments, complaint):
    result = solve("--json", *arguments)
    assert (result.exit_code != 0, result.stdout) == (True, "")
    assert complaint in result.stderr
