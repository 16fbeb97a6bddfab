"""Reading and correcting an event's matches, with no server."""

import msgspec

from impatience_engine import tournaments as t


def pairs(matches):
    return [" ".join(player or "-" for player in match.players) for match in matches]


def favourite(match):
    return min(match.players, key=lambda player: int(player[1:]))


def correct(event, random):
    match = random.choice(event.matches)
    before = msgspec.msgpack.encode(event)
    try:
        if random.random() < 0.5:
            t.replay(event, match.id)
        else:
            t.award(event, match.id, random.choice(match.players))
    except (t.Dependent, t.CannotCorrect):
        assert msgspec.msgpack.encode(event) == before
