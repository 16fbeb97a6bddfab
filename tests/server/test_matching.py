from hypothesis import given
from hypothesis import strategies as st

from impatience_server.lobby.matching import ANYONE_AFTER_S, Seeking, pair_up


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


players = st.sampled_from("abcdef")
seeks = st.builds(
    Seeking,
    *(players, st.sampled_from(["vegas", "backbone"]), st.none() | st.floats(0, 3000), st.booleans(), st.floats(0, 20)),
    *(players, st.lists(players, max_size=2)),
)


@given(st.lists(seeks, max_size=14))
def test_nobody_is_paired_twice_across_queues_or_against_a_block(queue):
    pairs = pair_up(queue)
    paired = [each.player_id for pair in pairs for each in pair]
    assert len(paired) == len(set(paired))
    for one, other in pairs:
        assert (one.variant, one.rating is None) == (other.variant, other.rating is None)
        assert one.rating is None or one.is_bot == other.is_bot
        assert not {one.player_id} & {*other.blocked} | {other.player_id} & {*one.blocked}
