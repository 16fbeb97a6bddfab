"""The parts of a large tournament that its page opens with."""

from msgspec import Struct, field

from impatience_engine.tournaments import Standing

from .documents import Player
from .tournaments import Entrant, Match, Tournament


class Excerpt(Tournament, frozen=True, kw_only=True):
    """A tournament. One that has started with a long table and no bracket has only its leaders and present matches."""

    is_partial: bool
    """Whether any standings, matches, entrants or players are left out."""
    racers: list[Player] = field(default_factory=list)
    """Those whom the topic has moved here from `players`, since a list that loses a row needn't be sent whole."""


class OwnRows(Struct, frozen=True):
    """The rows of a tournament that are about one player. Each list is empty unless they have entered."""

    entrants: list[Entrant]
    standings: list[Standing]
    matches: list[Match]
    players: dict[str, Player]
