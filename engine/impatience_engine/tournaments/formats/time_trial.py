"""Time trial: in each round everyone races one deal at the same moment, and the round is placed like one race."""

from bisect import bisect_right
from typing import Final

from ...race import SeatStatus, places
from ..event import Event, Heat, Match, Tally
from .base import Format, Merit, Traits

USUAL_ROUNDS: Final = 3


class TimeTrial(Format):
    name = "time_trial"
    traits = Traits(
        takes_rounds=True, max_rounds=20, has_heats=True, takes_window=False, uses_seeding=False, tie_break="time"
    )

    @property
    def noun(self) -> str:
        return "a time trial"

    def expected_matches(self, entrants: int) -> float:
        return USUAL_ROUNDS  # A whole round takes one deal.

    def draw(self, event: Event) -> None:
        event.rounds = event.rules.rounds or USUAL_ROUNDS

    def update(self, event: Event, is_paused: bool) -> None:
        if event.heat and not event.unfinished():
            self._score(event, event.runs())
            event.heat = None
        if len(event.withdrawn) == len(event.entrants):
            event.rounds = event.rounds_paired
        if event.heat is None and self.will_pair_more(event) and not is_paused:
            event.heat, number, withdrawn = Heat(len(event.matches)), event.rounds_paired + 1, set(event.withdrawn)
            for player in event.entrants:
                if player not in withdrawn:
                    event.add_match(number, player)

    def will_pair_more(self, event: Event) -> bool:
        return event.rounds_paired < (event.rounds or 0)

    def _score(self, event: Event, matches: list[Match]) -> None:
        """Whoever didn't race has no place of their own, and is below all who did."""
        raced = [(match, match.run) for match in matches if match.run]
        earned = places([run for _, run in raced])
        in_order = sorted(earned)
        for (match, run), place in zip(raced, earned, strict=True):
            event.mark_changed(match)
            match.place = place
            if run.peak and run.status is not SeatStatus.RESIGNED:
                match.points = 1 + len(matches) - bisect_right(in_order, place)
            self.count_run(event.tallies[match.runner], match)

    def count_run(self, tally: Tally, match: Match) -> None:
        tally.points += match.points
        tally.wins += match.place == 1 and match.points > 0
        tally.losses += match.run is None

    def tie_breaks(self, event: Event) -> dict[str, float]:
        """The total time in seconds, with the time limit for each round in which the table wasn't cleared."""
        limit_ms = event.rules.time_limit_ms
        totals = dict.fromkeys(event.entrants, limit_ms * (event.rounds_paired - (event.heat is not None)))
        for match in event.matches:
            if match.place and match.run and match.run.status is SeatStatus.CLEARED:
                totals[match.runner] -= limit_ms - match.run.time_ms
        return {player: total_ms / 1000 for player, total_ms in totals.items()}

    def merits(self, event: Event, tie_breaks: dict[str, float]) -> dict[str, Merit]:
        return {player: (tally.points, -tie_breaks[player]) for player, tally in event.tallies.items()}
