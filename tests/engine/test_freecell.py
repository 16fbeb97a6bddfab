"""What the vectors leave out: counts, refusals, the edges of numbered deals, and hints."""

import pytest
from hypothesis import given, settings

from impatience_engine import Game, IllegalMove, UnreadableMove
from impatience_engine.game import table_of
from impatience_engine.games.freecell.runs import buried
from impatience_engine.hints import hint
from impatience_engine.moves import MOVES, parse_move
from impatience_engine.seeds import shuffle
from impatience_engine.variants import FREECELL, VARIANTS

from .tables import seeds, table, wander

RUN = "KD 9S 8H 7S 6H 5S 4H 3S"
FULL = {"t3": "KC", "t4": "KH", "t5": "KS", "t6": "QC", "t7": "AC QS", "t8": "JC"}
CELLS = {"e1": "2C", "e2": "2D", "e3": "2H", "e4": "2S"}


def position(empty_cells=4, empty_columns=0, **piles):
    others = dict([*FULL.items()][empty_columns:] + [*CELLS.items()][empty_cells:])
    return table("freecell", **{"t1": RUN} | others | piles)


def cards_moved(before, text):
    move = parse_move(text)
    return len(before.piles[move.source]) - len(before.play(move)[0].piles[move.source])


@pytest.mark.parametrize(
    ("cells", "columns", "most"), [(0, 0, 1), (4, 0, 5), (0, 1, 2), (2, 1, 6), (0, 2, 4), (1, 2, 7)]
)
def test_an_empty_column_takes_as_many_as_may_go_or_any_fewer(cells, columns, most):
    before = position(cells, columns)
    assert cards_moved(before, "t1>t2") == most
    assert [cards_moved(before, f"t1>t2:{count}") for count in range(1, most + 1)] == [*range(1, most + 1)]
    with pytest.raises(IllegalMove, match="it has 7" if most == 7 else f"too long.* let {most} move"):
        before.play(parse_move(f"t1>t2:{most + 1}"))


def test_a_run_goes_on_a_card_whole_or_not_at_all():
    assert cards_moved(position(1, 1, t2="7C"), "t1>t2") == 4
    with pytest.raises(IllegalMove, match=r"a run of 4 is too long.* let 3 move"):
        position(2, t2="7C").play(parse_move("t1>t2"))


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        ("t1>t2:1", "only a move to an empty column takes a count"),
        ("t1>t1:1", "onto itself"),
        ("t1>t3:0", "from 1"),
        ("t1>t3:14", "from 1"),
        ("t1>t3:" + "9" * 5000, "from 1"),
        ("e4>t3:2", "from 1"),
        ("t1>e1:1", "to an empty column"),
        ("t1>f:1", "to an empty column"),
        ("t1>e4", "a cell holds one card, and e4 has 2S"),
        ("e4>e1", "from one to a cell"),
        ("e1>t3", "no card in e1"),
        ("w>t3", "no card in w"),
        ("draw", "no stock"),
        ("auto", "foundations alone"),
    ],
    ids=lambda text: text[:12],
)
def test_a_refusal_names_its_cause(move, reason):
    with pytest.raises(IllegalMove, match=reason):
        position(3, 1, t2="4D").play(parse_move(move))


@pytest.mark.parametrize(
    "text", ["t1>t2:", "t1>t2:03", "t1>t2:-1", "t1>t2:٣", "t1>t2:1:1", "t1:2>t2", "t1>e5", "auto:1"]
)
def test_a_count_is_a_plain_number_after_the_target(text):
    with pytest.raises(UnreadableMove):
        parse_move(text)


def test_case_and_spaces_are_forgiven_and_a_cell_may_name_its_one_card():
    assert parse_move(" T2 > t5 : 3\r\n").text == "t2>t5:3"
    assert cards_moved(position(3), "e4>t2:1") == 1


@pytest.mark.parametrize("variant", [name for name in VARIANTS if not VARIANTS[name].cells])
def test_the_other_games_take_no_count_and_have_no_cell_or_numbered_deal(variant):
    before = table(variant, t1="2C | KS")
    for move in MOVES[112:]:
        with pytest.raises(IllegalMove):
            before.play(move)
    assert VARIANTS[variant].numbered_order("ms:1") is None


@pytest.mark.parametrize(
    "seed",
    ["617", "#617", "ms:0", "ms:01", "ms:2147483648", "ms:", "ms: 1", "ms:+1", "ms:1_0", "ms:1.0", "ms:١", "xms:1"],
)
def test_any_other_seed_is_shuffled(seed):
    assert table_of(Game("freecell", seed)).piles[0] == shuffle(seed, 1)[::8]


def test_numbered_deals_run_from_1_to_the_largest_31_bit_number():
    assert [FREECELL.deal_number(f"ms:{number}") for number in (1, 2**31 - 1)] == [1, 2**31 - 1]
    piles = Game("freecell", "\ufeff MS:1 ").view().piles
    assert " ".join(piles[f"t{number}"][0] for number in range(1, 9)) == "JD 2D 9H JC 5D 7H 7C 5H"


def test_auto_allows_a_high_card_over_a_low_one_unless_it_waits_for_it():
    home = [11, 13, 13, 10]
    assert table("freecell", home, t1="JS KC", t2="KS QS", e1="QC").can_auto
    assert not table("freecell", home, t1="JS KC", t2="QC QS", e1="KS").can_auto


@settings(max_examples=15)
@given(seeds)
def test_when_the_hint_is_null_nothing_more_can_be_uncovered_or_sent_home(seed):
    *_, game = wander("freecell", seed, int(seed) % 20)
    while move := game.hint():
        game.play(move)
    stuck = table_of(game)
    seen, to_visit = {stuck.piles}, [stuck]
    while to_visit and len(seen) < 500:
        before = to_visit.pop()
        for after in (before.play(move)[0] for move in before.plays()):
            assert (after.foundations, sum(map(buried, after.piles))) == (
                stuck.foundations,
                sum(map(buried, stuck.piles)),
            )
            if after.piles not in seen:
                seen.add(after.piles)
                to_visit.append(after)


def test_a_hint_makes_room_to_get_under_a_run_and_does_not_shuttle():
    kings = {"t2": "KH", "t3": "KC", "t4": "KS", "t5": "KD", "t6": "2C", "t7": "2D", "t8": "2H"}
    now = table("freecell", t1="AS 9S 8H", e1="JC", e2="JD", **kings)
    for _ in range(3):
        now = now.play(hint(now))[0]
    assert now.on_foundations == 1
    full = {"e1": "JC", "e2": "JD", "e3": "JH", "e4": "JS"}
    assert hint(table("freecell", t1="AS 9S 8H", **kings | full | {"t2": "9C"})) is None


def test_following_hints_often_wins():
    games = [Game("freecell", f"hinted {number}") for number in range(8)]
    for game in games:
        while move := game.hint():
            game.play(move)
    assert sum(game.is_cleared for game in games) > len(games) / 2
