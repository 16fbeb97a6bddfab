"""Swiss: each round pairs players who are close in points, and no two meet twice."""

from msgspec.structs import replace

from ..event import Event, Match, Tally
from ..pairing import PairingField
from .base import Format, Traits


class Swiss(Format):
    name = "swiss"
    traits = Traits(takes_rounds=True, tie_break="buchholz")

    def expected_matches(self, entrants: int) -> float:
        return 4 * entrants

    def draw(self, event: Event) -> None:
        event.rounds = event.rules.rounds or (len(event.entrants) - 1).bit_length()
        _limit_rounds(event)

    def update(self, event: Event, is_paused: bool) -> None:
        _limit_rounds(event)

    def pairing_wanted(self, event: Event) -> PairingField | None:
        if event.unfinished():
            return None
        rounds_left = (event.rounds or 0) - event.rounds_paired
        withdrawn = set(event.withdrawn)
        players = [player for player in event.entrants if player not in withdrawn]
        if rounds_left <= 0 or len(players) < 2:
            return None
        tallies = self.tallies(event)
        players.sort(key=lambda player: -tallies[player].points)
        ranks: dict[str | None, int] = {player: rank for rank, player in enumerate(players)}
        pairs = [match.players for match in event.matches]
        return PairingField(
            players=tuple(players),
            half_points=tuple(round(2 * tallies[player].points) for player in players),
            met=tuple((ranks[first], ranks[second]) for first, second in pairs if first in ranks and second in ranks),
            had_bye=tuple(ranks[first] for first, second in pairs if first in ranks and second is None),
            rounds_left=rounds_left,
        )

    def will_pair_more(self, event: Event) -> bool:
        return event.rounds_paired < (event.rounds or 0)

    def dependent_match(self, event: Event, match: Match) -> Match | None:
        """Every later round was paired from this result."""
        return next((later for later in event.matches if later.round > match.round and later.has_begun), None)

    def unpair_after(self, event: Event, match: Match) -> list[Match]:
        unpaired = []
        while event.rounds_paired > match.round:
            unpaired.append(event.remove_last_match())
        return unpaired

    def tallies(self, event: Event) -> dict[str, Tally]:
        """A bye is worth nothing to someone who has missed a match or withdrawn, unless they have played another."""
        return event.tallies | {
            player: replace(tally, points=tally.points - tally.byes, wins=tally.wins - tally.byes)
            for player, tally in event.tallies.items()
            if tally.byes and not tally.has_played and (tally.losses or player in event.withdrawn)
        }

    def tie_breaks(self, event: Event) -> dict[str, float]:
        """A player gets the points of all their opponents."""
        tallies, totals = self.tallies(event), dict.fromkeys(event.entrants, 0.0)
        for _, player, opponent in event.meetings():
            totals[player] += tallies[opponent].points
        return totals


def _limit_rounds(event: Event) -> None:
    """Plan no more rounds than those still in could play among themselves."""
    field = len(event.entrants) - len(event.withdrawn)
    all_play_all = field - 1 + field % 2 if field >= 2 else 0
    event.rounds = min(event.rounds or 0, event.rounds_paired + all_play_all)
