"""Where a match stands in its event, and what lies ahead of each player."""

from enum import StrEnum

from .event import Event, Match, Section
from .formats import format_of


class Next(StrEnum):
    RACE = "race"  # of the same match
    MATCH = "match"
    LOSERS_BRACKET = "losers_bracket"
    SECOND_FINAL = "second_final"
    ROUND = "round"  # which hasn't been paired yet
    PAIRING = "pairing"
    SITTING_OUT = "sitting_out"
    AWAITING_END = "awaiting_end"
    OUT = "out"
    START = "start"  # of an event that is still open, which only the caller knows of
    OVER = "over"
    QUALIFIED = "qualified"  # for the bracket that follows, which only the caller knows of


def stage_of(event: Event, match: Match) -> tuple[str | None, int]:
    """The name of the match's stage, if the format has rounds, and the round's number as the players count it."""
    traits, field = format_of(event).traits, len(event.entrants)
    depth = (field - 1).bit_length()
    if match.section is Section.THIRD:
        return "third_place", match.round
    if match.section is Section.FINAL:
        return "grand_final" if match.round == 1 else "second_final", match.round
    if match.section is Section.LOSERS:
        # Unless two neighbouring openers are both played, byes empty the first round.
        return "losers", match.round - (4 * field <= 3 * 2**depth)
    if traits.has_losers_bracket:
        return "winners", match.round
    if traits.is_bracket and depth - match.round < 3:
        return ("final", "semi_finals", "quarter_finals")[depth - match.round], match.round
    return "round" if traits.has_rounds else None, match.round


class Outlook:
    """What follows for each player, as the event stands now."""

    def __init__(self, event: Event) -> None:
        self._event = event
        self._withdrawn, self._paused = set(event.withdrawn), set(event.paused)
        # The last to be written wins, and that is a match under way, or else the earliest.
        by_urgency = sorted(event.unfinished(), key=lambda match: (bool(match.races or match.window), -match.id))
        self._matches = {player: match for match in by_urgency for player in match.players if player}

    def match_of(self, player: str) -> Match | None:
        return None if player in self._withdrawn else self._matches.get(player)

    def has_final_place(self, player: str) -> bool:
        """Whether they have finished a match that nothing follows in its bracket, such as the final."""
        event, last_match = self._event, self._event.tallies[player].last_match
        if not format_of(event).traits.is_bracket or last_match < 0 or player in self._withdrawn:
            return False
        match = event.matches[last_match]
        return match.winner_to is None or (match.section is Section.FINAL and player not in self._matches)

    def next_for(self, player: str, last: Match | None) -> Next:
        """`last` is the match that they have just raced in, if any."""
        event, event_format = self._event, format_of(self._event)
        if event.is_over:
            return Next.OVER
        if match := self.match_of(player):
            if last and match.id == last.id:
                return Next.RACE
            if match.section is Section.FINAL and match.round == 2:
                return Next.SECOND_FINAL
            has_dropped = match.section is Section.LOSERS and last is not None and last.section is Section.MAIN
            return Next.LOSERS_BRACKET if has_dropped else Next.MATCH
        if self.has_final_place(player):
            return Next.AWAITING_END
        if player in self._withdrawn or event_format.traits.is_bracket:
            return Next.OUT
        if not event_format.will_pair_more(event):
            return Next.AWAITING_END
        if player in self._paused:
            return Next.SITTING_OUT
        return Next.ROUND if event_format.traits.has_rounds else Next.PAIRING
