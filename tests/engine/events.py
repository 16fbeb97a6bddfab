"""Plays tournaments as the server would, checking at each step what must always hold."""

from itertools import count

import msgspec

from impatience_engine import tournaments as t

race_ids = map(str, count())


def players(size):
    return [f"p{seed}" for seed in range(1, size + 1)]


def begin(format_, size, **rules):
    event = t.start(t.Rules(format_, **rules), players(size))
    step(event)
    return event


def live(event):
    return [match for match in event.matches if match.live_race]


def store(event):
    """Encode only the active matches, as the server does. That must give the same as encoding them all."""
    rows = vars(event).setdefault("rows", {})
    rows |= {each: msgspec.msgpack.encode(event.matches[each]) for each in event.active}
    assert [rows[match.id] for match in event.matches] == list(map(msgspec.msgpack.encode, event.matches))
    event.mark_stored()


def step(event, after_s=1000):
    """Advance, start every race that is due, and return the matches being raced. By default every wait runs out."""
    event.clock_s += after_s
    due = t.advance(event)
    while field := t.pairing_wanted(event):
        t.add_round(event, t.pair_by_points(field))
        due = t.advance(event)
    while after_s >= 1000 and event.pairs_at_s is not None and not event.is_over:
        event.clock_s = event.pairs_at_s
        due = t.advance(event)
    for match in due:
        t.race_started(event, match.id, next(race_ids))
    store(event)
    racing = live(event)
    racers = [player for match in racing for player in match.players]
    assert len(set(racers)) == len(racers), "somebody has two races, or meets themselves"
    assert {None, *event.withdrawn}.isdisjoint(racers)
    assert not any(match.is_hidden for match in racing)
    assert not (event.is_over and racing)
    return racing


def win(event, *winners):
    """Each in turn wins the race they are in."""
    for winner in winners:
        (match,) = (match for match in live(event) if winner in match.players)
        t.race_ended(event, match.id, winner)
        step(event)


def play_out(event, pick_winner):
    while racing := step(event):
        for match in racing:
            t.race_ended(event, match.id, pick_winner(match))
    assert event.is_over


def column(event, name):
    return {row.player: getattr(row, name) for row in t.standings(event)}
