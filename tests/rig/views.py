"""What racers and spectators are shown."""

import json
import re

import msgspec


def view(game):
    return msgspec.to_builtins(game.view())


def results(end):
    return [(seat["status"], seat["place"]) for seat in end["race"]["seats"]]


def cards_in(*documents):
    return set(re.findall(r"\b[A2-9TJQK][CDHS]\b", json.dumps(documents)))
