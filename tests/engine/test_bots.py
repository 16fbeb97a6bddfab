import random
from collections import Counter
from contextlib import suppress
from functools import cache
from itertools import islice, product
from pathlib import Path
from statistics import mean, median

import pytest
from msgspec import structs

from impatience_engine import Game
from impatience_engine.bots import Bot, Grade, Level, grade, is_fair, play_out
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.cards import UNKNOWN
from impatience_engine.game import table_of
from impatience_engine.games.notation import DRAW, RESTART, STOCK, UNDO, WASTE
from impatience_engine.seeds import shuffle
from impatience_engine.variants import VARIANTS

from .tables import SOLVABLE, table, wander

every_variant = pytest.mark.parametrize("variant", VARIANTS)
with_hidden_cards = pytest.mark.parametrize("variant", [name for name, rules in VARIANTS.items() if not rules.is_open])
every_level = pytest.mark.parametrize("level", Level)


def bot(level=Level.HARD, luck="luck"):
    return Bot(level, seeded_chance(luck))


class Enough(Exception):
    pass


def first_moves(monkeypatch, variant, level, order, count):
    """The first moves that `play_out` makes on cards dealt in this order."""
    moves, choose = [], Bot.choose

    def record(player, known):
        if move := choose(player, known):
            moves.append(move.text)
        if len(moves) == count:
            raise Enough
        return move

    with monkeypatch.context() as patch, suppress(Enough):
        patch.setattr("impatience_engine.table.shuffle", lambda *_: order)
        patch.setattr(Bot, "choose", record)
        play_out(table_of(Game(variant, "any")), level, seeded_chance("luck"))
    return moves


def with_unseen_cards_mixed(variant, seed, moves):
    """The order of a deal that looks the same as this one until after these moves."""
    game, order = Game(variant, seed), shuffle(seed, VARIANTS[variant].decks)
    places, _ = VARIANTS[variant].lay_out(bytes(range(len(order))))
    for move in moves:
        game.play(move)
    now = table_of(game)
    unseen = [place for column, hidden in enumerate(now.face_down) for place in places[column][:hidden]]
    unseen += [] if now.recycles else places[STOCK][: len(now.piles[STOCK])]
    swaps = dict(zip(unseen, random.Random(seed).sample(unseen, len(unseen)), strict=True))
    return bytes(order[swaps.get(place, place)] for place in range(len(order)))


def unseen_cards_matter(monkeypatch, variant, level):
    for count in range(0, 40, 4):
        seed = f"peek {count}"
        moves = first_moves(monkeypatch, variant, level, shuffle(seed, VARIANTS[variant].decks), count + 1)
        mixed = with_unseen_cards_mixed(variant, seed, moves[:count])
        if first_moves(monkeypatch, variant, level, mixed, count + 1) != moves:
            return True
    return False


@with_hidden_cards
@every_level
def test_moves_do_not_depend_on_unseen_cards(monkeypatch, variant, level):
    assert not unseen_cards_matter(monkeypatch, variant, level)


@with_hidden_cards
def test_a_bot_that_peeked_would_be_caught(monkeypatch, variant):
    monkeypatch.setattr("impatience_engine.bots.games.as_known", lambda deal, _: deal)
    assert unseen_cards_matter(monkeypatch, variant, Level.HARD)


@every_variant
def test_playing_a_deal_out_knows_just_what_a_racer_is_told(monkeypatch, variant):
    game, shown, choose = Game(variant, "told"), [], Bot.choose
    deal, told = table_of(game), [known for known, _ in turns(game, bot(Level.MEDIUM))]
    monkeypatch.setattr(Bot, "choose", lambda player, known: shown.append(known) or choose(player, known))
    end = play_out(deal, Level.MEDIUM, seeded_chance("luck"))
    assert shown[:-1] == told
    assert (end.on_foundations, end.is_cleared) == (game.peak, game.is_cleared)


@pytest.mark.parametrize("variant", SOLVABLE)
def test_bots_with_other_luck_clear_fair_deals_far_more_often_than_the_rest(variant):
    def first_seeds(fair):
        seeds = (f"fair {number}" for number in range(100_000))
        return list(islice((seed for seed in seeds if is_fair(variant, seed) == fair), 6))

    def share_cleared(seeds):
        plays = product(seeds, (Level.EASY, Level.MEDIUM), "ab")
        return mean(
            play_out(table_of(Game(variant, seed)), level, seeded_chance(seed + luck)).is_cleared
            for seed, level, luck in plays
        )

    fair = first_seeds(True)
    assert is_fair(variant, f" {fair[0].upper()}")
    assert share_cleared(fair) > share_cleared(first_seeds(False)) + 0.2


@every_variant
@every_level
def test_a_bot_takes_over_any_game_and_ends_it_without_going_in_circles(variant, level):
    for number in range(3):
        *_, game = wander(variant, f"taken over {number}", steps=40 * number)
        positions = Counter()
        for known, move in islice(turns(game, bot(level)), 1500):
            assert move not in (UNDO, RESTART)
            positions[known.piles, known.recycles if known.variant.max_recycles else None] += 1
        # Carrying a run through Backbone's gaps can pass through the position that the last plan went through.
        assert max(positions.values(), default=1) <= (2 if variant == "backbone" else 1)
        assert positions.total() < 1500


@every_variant
@every_level
def test_a_bot_plays_on_through_reconnects_that_hide_the_stock_again(variant, level):
    game, player = Game(variant, "reconnects"), bot(level)
    for _ in range(15):
        for _ in islice(turns(game, player), 8):
            pass
    assert sum(1 for _ in islice(turns(game, player), 1500)) < 1500


def test_a_plan_that_no_longer_fits_is_dropped():
    player = bot()
    assert player.choose(table("klondike-1", t1="2C | 9S", s="AH 5D 5H")) is DRAW
    assert player.choose(table("klondike-1", t1="2C | AS", s="9H 5D", w="5H")).text == "t1>f"


def test_a_stock_card_is_fetched_to_turn_up_a_card():
    position, player, moves = table("klondike-1", t1="2C | 9S", t2="JC", w="TH 5D", s="5H"), bot(), []
    while position.face_down[0]:
        moves.append(player.choose(position))
        position = position.play(moves[-1])[0]
    assert [move.text for move in moves] == ["draw", "draw", "draw", "w>t2", "t1>t2"]


@every_level
def test_a_bot_is_stuck_only_once_it_has_seen_the_whole_stock(level):
    stuck = table("klondike-3", t1="2C | 9S", s="5D 5H 7C 7S")
    assert bot(level).choose(stuck) is None
    unseen = structs.replace(stuck, piles=(*stuck.piles[:STOCK], bytes([UNKNOWN]) * 4))
    assert bot(level).choose(unseen) is DRAW
    assert bot(level).choose(table("klondike-3", foundations=[13] * 4)) is None


@every_level
@pytest.mark.parametrize("variant", ["klondike-1", "klondike-3"])
def test_a_bot_plays_beside_a_waste_that_it_does_not_know(variant, level):
    position = table(variant, t1="2C | AS", w="5D 5H")
    piles = list(position.piles)
    piles[WASTE] = bytes([UNKNOWN]) + piles[WASTE]
    assert bot(level).choose(structs.replace(position, piles=tuple(piles))).text == "t1>f"


@cache
def sample(variant, level):
    deals = 8 if variant == "backbone" else 24
    return [play_out(table_of(Game(variant, f"level {n}")), level, seeded_chance(f"{n}")) for n in range(deals)]


@pytest.mark.parametrize("variant", SOLVABLE)
def test_a_higher_level_gets_further(variant):
    easy, medium, hard = (sum(end.on_foundations for end in sample(variant, level)) for level in Level)
    assert easy < medium < hard


@pytest.mark.parametrize(("variant", "target"), [("klondike-1", 0.45), ("klondike-3", 0.25)])
def test_the_hard_bot_meets_its_target(variant, target):
    assert mean(game.is_cleared for game in sample(variant, Level.HARD)) >= target


@pytest.mark.parametrize(("level", "minutes"), [(Level.EASY, 7), (Level.MEDIUM, 4), (Level.HARD, 2.5)])
def test_pauses_are_uneven_and_add_up_to_a_persons_time(level, minutes):
    totals, draws, plays = [], [], []
    for number in range(10):
        game, player = Game("klondike-1", f"pace {number}"), bot(level, f"{number}")
        pauses = [(move, player.pause_s(known, move)) for known, move in turns(game, player)]
        for move, pause_s in pauses:
            (draws if move is DRAW else plays).append(pause_s)
        if game.is_cleared:
            totals.append(sum(pause_s for _, pause_s in pauses))
    assert mean(totals) / 60 == pytest.approx(minutes, rel=0.25)
    assert 0 < median(draws) < median(plays) < max(plays) / 3
    assert max(draws + plays) < 45


WINNABLE = (Path(__file__).parents[2] / "bench" / "winnable.txt").read_text().splitlines()


@pytest.mark.parametrize("line", WINNABLE, ids=lambda line: line.split()[0])
def test_every_grade_is_given_and_given_again(line):
    variant, *numbers = line.split()
    examples = {}
    for seed in (f"graded-{number}" for number in numbers[:15]):
        examples[grade(variant, seed)] = seed
        if len(examples) == len(Grade):
            break
    assert set(examples) == set(Grade)
    assert grade(variant, examples[Grade.MEDIUM]) is Grade.MEDIUM
