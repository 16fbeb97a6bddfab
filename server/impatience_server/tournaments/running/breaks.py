"""Breaks between rounds. A match that follows another is called `break_s` after it could first have been."""

from datetime import timedelta

import msgspec

from impatience_engine.tournaments import Match, MatchStatus
from impatience_protocol.tournaments import Break, TournamentStatus

from ..change import TournamentChange
from ..record import TournamentRecord


async def after_breaks(change: TournamentChange, due: list[Match]) -> list[Match]:
    """Of the matches that need a race, those that may have it now. The others are noted in the tournament's breaks."""
    tournament = change.tournament
    if not (tournament.terms.break_s and tournament.format.traits.has_rounds) or tournament.paused:
        return due
    noted = {match_id: each.until for each in tournament.breaks for match_id in each.matches}
    usual = change.now + timedelta(seconds=tournament.terms.break_s)
    # Those who had a bye at the start have nothing to rest from, and a match under way isn't interrupted.
    is_opening = change.now == tournament.started_at
    ends = {
        str(match.id): noted.get(str(match.id), usual)
        for match in due
        if not (is_opening or match.races or (match.section, match.round) == ("main", 1))
    }
    breaks = [Break(end, [each for each in ends if ends[each] == end]) for end in sorted(set(ends.values()))]
    # A break that has ended is kept until its matches are called, or one that waits for a busy player would rest again.
    if breaks != tournament.breaks:
        tournament.breaks = breaks
        await change.connection.execute(
            "UPDATE tournaments SET breaks = $2 WHERE id = $1", tournament.id, msgspec.json.encode(breaks).decode()
        )
    return [match for match in due if ends.get(str(match.id), change.now) <= change.now]


def awaited_breaks(tournament: TournamentRecord) -> list[Break]:
    """The breaks whose matches are yet to be called."""
    if tournament.event is None or tournament.status is not TournamentStatus.RUNNING:
        return []
    matches = tournament.event.matches

    def is_waiting(match_id: str) -> bool:
        return int(match_id) < len(matches) and matches[int(match_id)].status is MatchStatus.PENDING

    return [each for each in tournament.breaks if any(map(is_waiting, each.matches))]
