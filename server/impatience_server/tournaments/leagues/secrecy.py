"""Keeping the times of a league's runs secret. An event's version is public, so a run alone must not raise it."""

from impatience_engine import tournaments as engine

from ..record import TournamentRecord


def public_state(tournament: TournamentRecord) -> object:
    """All that the public sees of a league and that can change with no act of anyone's. None for other events."""
    if not (tournament.terms.window_s and (event := tournament.event)):
        return None
    matches = [
        (match.id, match.status, match.live_race, match.races_counted, engine.played(match), window and window.due_s)
        for match in event.unfinished()
        for window in [match.window]
    ]
    absent = engine.absentees(event)
    return tournament.status, tournament.paused, list(event.entrants), list(event.withdrawn), absent, matches
