"""Ending a match, and taking that back. Every result goes through here."""

from collections.abc import Collection

from .event import Event, Match, MatchStatus, Outcome, Section
from .scoring import count, recount


def finish(event: Event, match: Match, winner: str | None, outcome: Outcome) -> None:
    match.status, match.winner, match.outcome, match.live_race = MatchStatus.OVER, winner, outcome, None
    count(event, match)
    loser = match.opponent(winner)
    if match.section is Section.FINAL and match.winner_to is not None:
        if winner == match.players[0]:
            winner = loser = None  # the unbeaten player won, so the second grand final stays empty
        else:
            event.matches[match.winner_to].is_hidden = False
    for later, slot, player in zip(*_onward(event, match), (winner, loser), strict=False):
        later.players[slot] = player
        later.feeders_left -= 1


def forfeit(event: Event, match: Match, absent: Collection[str]) -> None:
    present = [player for player in match.players if player not in absent]
    if present:
        finish(event, match, present[0], Outcome.FORFEIT)
    else:
        # A bracket has room for exactly one winner and one loser, so somebody has to go on.
        finish(event, match, event.higher_seed(match) if event.rules.is_knock_out else None, Outcome.NO_SHOW)


def reopen(event: Event, match: Match) -> None:
    """Make the match as if it had never begun, along with every result that followed from it."""
    was_over = match.status is MatchStatus.OVER
    match.status, match.winner, match.outcome, match.live_race = MatchStatus.PENDING, None, None, None
    match.wins, match.tied_races, match.is_walkover = [0, 0], 0, False
    if not was_over:
        return
    for later, slot in zip(*_onward(event, match), strict=True):
        reopen(event, later)
        later.players[slot] = None
        later.feeders_left += 1
        if match.section is Section.FINAL:
            later.is_hidden = True
    for player in filter(None, match.players):
        recount(event, player)


def first_begun_after(event: Event, match: Match) -> Match | None:
    """A match further on in the bracket that has begun with a player whom this one sent."""
    for later in _onward(event, match)[0]:
        if later.is_walkover:
            if begun := first_begun_after(event, later):
                return begun
        elif later.status is not MatchStatus.PENDING:
            return later
    return None


def _onward(event: Event, match: Match) -> tuple[list[Match], list[int]]:
    """The matches and slots that the winner and then the loser go to. No loser goes on unless the winner does."""
    later = [event.matches[match_id] for match_id in (match.winner_to, match.loser_to) if match_id is not None]
    return later, [match.winner_slot, match.loser_slot][: len(later)]
