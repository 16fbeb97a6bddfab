"""A league's matches."""

from impatience_engine import tournaments as engine


def test_a_pause_keeps_the_race_that_places_two_runs():
    event = engine.start(engine.Rules("round_robin", best_of=3), ["ann", "bob"])
    [match] = engine.advance(event)
    engine.open_window(event, match, 3600)
    match.legs.pop(0)
    engine.race_started(event, match.id, "result")
    match.legs[0].runs[0] = "undealt"
    engine.take_back_calls(event, [match.id])
    assert (match.live_race, match.status) == ("result", engine.MatchStatus.RUNNING)
    assert not engine.add_legs(event, match)
