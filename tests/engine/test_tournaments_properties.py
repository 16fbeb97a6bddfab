from collections import Counter
from itertools import combinations
from random import Random

import msgspec
import pytest

from impatience_engine import tournaments as t
from impatience_engine.tournaments.scoring import recount
from tests.rig.brackets import correct

from .events import begin, column, live, play_out, step


def do_something(event, match, random):
    roll = random.random()
    if roll < 0.03:
        t.withdraw(event, random.choice(event.entrants))
    elif roll < 0.15:
        correct(event, random)
    elif roll < 0.25:
        t.no_show(event, match.id, random.sample(match.players, random.choice([1, 2])))
    elif roll < 0.28:
        t.race_void(event, match.id)
    elif roll < 0.33:
        t.race_dealt(event, match.id)
    else:
        t.race_ended(event, match.id, None if roll < 0.45 else random.choice(match.players))


def check_standings(event):
    rows = t.standings(event)
    assert sorted(row.player for row in rows) == sorted(event.entrants)
    assert rows[0].place == 1
    assert all(row.place in (position, rows[position - 2].place) for position, row in enumerate(rows, 1))


def check_finished(event):
    assert event.is_over
    assert all(match.status is t.MatchStatus.OVER for match in event.matches)
    check_standings(event)
    stored = msgspec.msgpack.decode(msgspec.msgpack.encode(event), type=t.Event)
    for player in stored.entrants:
        recount(stored, player)
    assert stored == event


def play_roughly(format_, size, **rules):
    random = Random(f"{format_} {size}")
    event = begin(format_, size, best_of=random.choice([1, 1, 1, 3, 5, 7] if size < 20 else [1]), **rules)
    for _ in range(3):
        while racing := step(event):
            for match in random.sample(racing, random.randint(1, len(racing))):
                if any(match is each for each in live(event)):
                    do_something(event, match, random)
            if random.random() < 0.1:
                check_standings(event)
        check_finished(event)
        correct(event, random)
    play_out(event, lambda match: random.choice(match.players))
    check_finished(event)
    return event


@pytest.mark.parametrize("size", [2, 3, 4, 7, 12])
@pytest.mark.parametrize("format_", [name for name, each in t.FORMATS.items() if not each.traits.has_heats])
def test_every_registered_format_survives_rough_play_and_ends(format_, size):
    traits = t.FORMATS[format_].traits
    random = Random(f"every {format_} {size}")
    event = begin(format_, min(max(size, traits.min_entrants), traits.max_entrants))
    assert live(event)
    for _ in range(40):
        if racing := step(event):
            do_something(event, random.choice(racing), random)
    if traits.takes_duration:
        t.close(event)
    play_out(event, lambda match: random.choice(match.players))
    check_finished(event)


def defeats(event):
    return Counter(
        player
        for match in event.matches
        for player in match.players
        if player not in (None, match.winner) and match.section is not t.Section.THIRD
    )


@pytest.mark.parametrize("size", range(2, 71))
@pytest.mark.parametrize(("format_", "lives"), [("single", 1), ("double", 2)])
def test_all_but_the_champion_lose_all_their_lives(format_, lives, size):
    event = play_roughly(format_, size, third_place=size % 3 != 0)
    t.turned_up(event, event.entrants)
    champion, *others = t.standings(event)
    lost = defeats(event)
    assert lost[champion.player] < lives
    assert all(lost[row.player] == lives and row.is_out and row.place > 1 for row in others)
    for match in event.matches:
        is_opener = match.section is t.Section.MAIN
        assert match.is_hidden == (None in match.players and not is_opener)


@pytest.mark.parametrize("size", range(2, 33))
def test_a_round_robin_has_every_pair_once(size):
    event = play_roughly("round_robin", size)
    assert sorted(sorted(match.players) for match in event.matches) == sorted(
        map(sorted, combinations(event.entrants, 2))
    )


def check_no_repeats(event):
    """A second bye would be a second meeting with None."""
    assert len({frozenset(match.players) for match in event.matches}) == len(event.matches)


@pytest.mark.parametrize("size", range(2, 71))
def test_a_swiss_has_no_rematch_and_no_second_bye(size):
    event = play_roughly("swiss", size, rounds=[None, 4, 9][size % 3])
    check_no_repeats(event)
    assert event.matches[-1].round == event.rounds


@pytest.mark.parametrize("size", range(2, 17))
def test_a_small_swiss_gets_every_round_that_it_allows(size):
    for seed in range(4):
        random = Random(seed)
        event = begin("swiss", size, rounds=99)
        play_out(event, lambda match, random=random: random.choice([None, *match.players]))
        assert event.rounds == size - 1 + size % 2
        check_no_repeats(event)


@pytest.mark.parametrize("size", range(2, 71))
def test_an_arena_keeps_everyone_busy_and_ends_when_closed(size):
    random = Random(size)
    event = begin("arena", size)
    for turn in range(80):
        racing = step(event)
        engaged = {player for match in racing for player in match.players}
        for match in (each for each in event.unfinished() if not each.live_race):
            assert match.races, "only a replay may wait"
            assert engaged.intersection(match.players), "both its players are free"
            engaged.update(match.players)
        assert len(set(event.entrants) - {*engaged, *event.withdrawn, *event.paused}) < 2
        if racing:
            do_something(event, random.choice(racing), random)
        if random.random() < 0.1:
            t.join(event, random.choice([f"late{turn}", *event.withdrawn]))
        if random.random() < 0.3:
            t.set_paused(event, random.choice(event.paused or event.entrants), random.random() < 0.3)
    t.close(event)
    paired = len(event.matches)
    play_out(event, lambda match: random.choice(match.players))
    assert len(event.matches) == paired
    check_finished(event)


@pytest.mark.parametrize("format_", ["single", "double", "swiss"])
def test_the_largest_field_is_won_by_whoever_always_wins(format_):
    event = begin(format_, 1024, rounds=2)
    play_out(event, lambda match: min(match.players))
    assert column(event, "losses")["p1"] == 0
    assert t.standings(event)[0].player == "p1"


@pytest.mark.parametrize("format_", [name for name, each in t.FORMATS.items() if not each.traits.has_heats])
def test_a_substitute_leaves_no_trace_of_the_former_player(format_):
    random, event = Random(format_), begin(format_, 7)
    for number in range(30):
        if racing := step(event):
            do_something(event, random.choice(racing), random)
        player, before = random.choice(event.entrants), msgspec.json.encode(event).decode()
        t.substitute(event, player, f"heir {number}")
        assert msgspec.json.encode(event).decode() == before.replace(f'"{player}"', f'"heir {number}"')
