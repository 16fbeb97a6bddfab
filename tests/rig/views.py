"""What racers and spectators are shown."""

import json
import re

import msgspec

from impatience_engine import Game
from tests.engine.tables import winning_game

SEED, WIN = winning_game("klondike-1")


def view(game):
    return msgspec.to_builtins(game.view())


def results(end):
    return [(seat["status"], seat["place"]) for seat in end["race"]["seats"]]


def cards_in(*documents):
    return set(re.findall(r"\b[A2-9TJQK][CDHS]\b", json.dumps(documents)))


def assert_saw_the_rest(watcher, replay):
    """Its views and then its moves are exactly the replay."""
    opening = watcher.state if watcher.state["views"] else watcher.all("start")[0]
    for number, seat in enumerate(replay["seats"]):
        game, joined_at = Game(replay["variant"], replay["seed"]), (opening.get("n") or [0] * 8)[number]
        for _, move in seat["moves"][:joined_at]:
            game.play(move)
        assert opening["views"][number] == view(game)
        expected = []
        for n, (ms, move) in enumerate(seat["moves"][joined_at:], joined_at + 1):
            expected.append({"t": "move", "seat": number, "n": n, "m": move, "ms": ms, "up": game.play(move)})
            if move in ("undo", "restart", "auto"):
                expected[-1]["view"] = view(game)
        assert [move for move in watcher.all("move") if move["seat"] == number] == expected
