import random
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from impatience_server.lobby.matching import ANYONE_AFTER_S, UNRATED_AFTER_S, Seeking, pair_up, window


def seek(player, rating=1500, waited_s=0, is_bot=False, **more):
    return Seeking(player, "vegas", rating, is_bot, waited_s, **more)


def met(*seeks):
    return [{one.player_id, other.player_id} for one, other in pair_up(seeks)]


def test_the_window_widens_until_two_who_are_alone_meet():
    assert met(seek("a", 1000, 3), seek("b", 2000)) == []
    assert met(seek("a", 1000, 3), seek("b", 2000), seek("c", 1150), seek("d", 1100)) == [{"a", "d"}]
    assert met(seek("a", -5000, ANYONE_AFTER_S), seek("b", 9000)) == [{"a", "b"}]


def test_a_rematch_comes_only_when_there_is_no_choice():
    pair = [seek("a", waited_s=9, last_rival_id="b"), seek("b", waited_s=1)]
    assert (met(*pair), met(*pair, seek("c", 1900))) == ([{"a", "b"}], [{"a", "c"}])


def test_a_rated_and_an_unrated_seek_meet_only_if_both_allow_it_and_no_rated_rival_is_there():
    rated, unrated = seek("a", waited_s=UNRATED_AFTER_S, is_mixed=True), seek("b", None, is_mixed=True)
    assert met(rated, unrated) == [{"a", "b"}]
    assert met(rated, unrated, seek("c")) == [{"a", "c"}]
    assert met(rated, unrated, rated._replace(player_id="c", rating=9000)) == [{"a", "b"}]
    assert met(rated._replace(waited_s=1), unrated) == met(rated._replace(is_mixed=False), unrated) == []
    for change in ({"is_mixed": False}, {"is_bot": True}, {"variant": "x"}, {"blocked": ["a"]}, {"player_id": "a"}):
        assert met(rated, unrated._replace(**change)) == []


players = st.sampled_from("abcdef")
seeks = st.builds(
    Seeking,
    players,
    st.sampled_from(["vegas", "backbone"]),
    st.none() | st.floats(0, 3000),
    st.booleans(),
    st.floats(0, 20),
    players,
    st.lists(players, max_size=2),
    st.booleans(),
)


@given(st.lists(seeks, max_size=14))
def test_nobody_is_paired_twice_across_queues_or_against_a_block(queue):
    pairs = pair_up(queue)
    paired = [each.player_id for pair in pairs for each in pair]
    assert len(paired) == len(set(paired))
    for one, other in pairs:
        assert one.variant == other.variant
        assert (one.rating is None) == (other.rating is None) or (one.is_mixed and other.is_mixed)
        assert one.rating is None or one.is_bot == other.is_bot
        assert not {one.player_id} & {*other.blocked} | {other.player_id} & {*one.blocked}


def paired_by_trying_everyone(queue):
    def may_meet(one, other):
        kinds = {(each.variant, None if each.rating is None else each.is_bot) for each in (one, other)}
        is_blocked = one.player_id in other.blocked or other.player_id in one.blocked
        return len(kinds) == 1 and one.player_id != other.player_id and not is_blocked

    def cost(one, other):
        just_met = one.last_rival_id == other.player_id or other.last_rival_id == one.player_id
        return just_met, abs((one.rating or 0) - (other.rating or 0))

    free = sorted(queue, key=lambda each: -each.waited_s)
    while free:
        one = free.pop(0)
        rival = min((each for each in free if may_meet(one, each)), key=partial(cost, one), default=None)
        if rival and cost(one, rival)[1] <= window(one.waited_s):
            yield one, rival
            free = [each for each in free if each.player_id not in (one.player_id, rival.player_id)]


def test_the_choices_are_those_of_trying_everyone():
    dice, names = random.Random(1), "abcdefghijkl"
    for _ in range(1000):
        blocked = {name: dice.sample(names, dice.randrange(3)) for name in names}
        queue = [
            Seeking(
                name,
                dice.choice(["vegas", "vegas", "backbone"]),
                dice.choice([None, *range(-100, 500, 50)]),
                dice.random() < 0.2,
                dice.randrange(10),
                dice.choice(names),
                blocked[name],
            )
            for name in dice.choices(names, k=dice.randrange(30))
        ]
        assert pair_up(queue) == list(paired_by_trying_everyone(queue))


@pytest.mark.parametrize("spacing", [0, 1, 1000])
def test_a_long_queue_costs_a_few_comparisons_a_seek(spacing):
    subtractions = []

    class Rating(float):
        def __sub__(self, other):
            subtractions.append(other)
            return float(self) - other

    pairs = pair_up([seek(str(i), Rating(1 + i * spacing)) for i in range(2000)])
    assert len(pairs) == (0 if spacing == 1000 else 1000)
    assert 1000 <= len(subtractions) <= 4 * 2000
