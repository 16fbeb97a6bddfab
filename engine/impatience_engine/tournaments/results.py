"""Ending a match, and taking that back. Every result goes through here."""

from collections.abc import Collection

from .event import Event, Match, MatchStatus, Outcome, Section
from .formats import format_of
from .scoring import count, recount


def finish(event: Event, match: Match, winner: str | None, outcome: Outcome) -> None:
    match.status, match.winner, match.outcome, match.live_race = MatchStatus.OVER, winner, outcome, None
    count(event, match)
    loser = match.opponent(winner)
    if match.section is Section.FINAL and match.winner_to is not None:
        if winner == match.players[0]:
            winner = loser = None  # The unbeaten player won, so the second grand final stays empty.
        else:
            event.matches[match.winner_to].is_hidden = False
    for (later, slot), player in zip(event.onward(match), (winner, loser), strict=False):
        later.players[slot] = player
        later.feeders_left -= 1


def forfeit(event: Event, match: Match, absent: Collection[str]) -> None:
    present = [player for player in match.players if player not in absent]
    if present:
        finish(event, match, present[0], Outcome.FORFEIT)
    else:
        # A bracket has room for exactly one winner and one loser, so somebody has to go on.
        seen = [player for player in match.players if player and event.tallies[player].has_played]
        survivor = seen[0] if len(seen) == 1 else event.higher_seed(match)
        finish(event, match, survivor if format_of(event).traits.is_bracket else None, Outcome.NO_SHOW)


def reopen(event: Event, match: Match) -> None:
    """Make the match as if it had never begun, along with every result that followed from it."""
    event.mark_changed(match)
    was_over = match.status is MatchStatus.OVER
    match.status, match.winner, match.outcome, match.live_race = MatchStatus.PENDING, None, None, None
    match.wins, match.tied_races, match.is_walkover = [0, 0], 0, False
    match.is_dealt, match.idle_races, match.window = False, 0, None
    if not was_over:
        return
    for later, slot in event.onward(match):
        reopen(event, later)
        later.players[slot], later.races = None, []
        later.feeders_left += 1
        if match.section is Section.FINAL:
            later.is_hidden = True
    unpaired = [later for later in format_of(event).unpair_after(event, match) if later.outcome]
    for player in {player for each in (match, *unpaired) for player in each.players if player}:
        recount(event, player)
