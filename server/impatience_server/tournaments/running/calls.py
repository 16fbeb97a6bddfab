"""Calling the players of the matches that are due, as far as they are free."""

from datetime import datetime, timedelta
from typing import Final

from impatience_engine.tournaments import FORMATS, Event, Match, stage_of
from impatience_protocol.documents import MatchFacts
from impatience_protocol.tournaments import TournamentStatus

from ...lobby.booking import book, busy_among
from ..change import TournamentChange

_TRY_AGAIN_AFTER: Final = timedelta(seconds=2)


async def note_busy_players(change: TournamentChange) -> None:
    """A format without rounds pairs whoever is free, so it must know who is racing elsewhere."""
    tournament = change.tournament
    if tournament.status is TournamentStatus.RUNNING and not tournament.format.traits.has_rounds:
        free = change.event.free_players()
        change.event.busy = await busy_among(change.connection, free) if len(free) > 1 else []


async def callable_matches(change: TournamentChange, due: list[Match]) -> list[Match]:
    """Those whose players are all free. The others wait, and nobody forfeits for it."""
    groups = [[player for player in match.players if player] for match in due]
    are_free = await book(change.connection, change.tournament.id, groups, change.now)
    change.awaits_busy_players = not all(are_free)
    return [match for match, is_free in zip(due, are_free, strict=True) if is_free]


def next_call_at(change: TournamentChange) -> datetime | None:
    """When somebody may be called, although nothing else has happened in the event."""
    event, started_at = change.tournament.event, change.tournament.started_at
    if event is None or started_at is None:
        return None
    times = [change.now + _TRY_AGAIN_AFTER] if change.awaits_busy_players or event.busy else []
    if event.pairs_at_s is not None:
        times.append(started_at + timedelta(seconds=event.pairs_at_s, milliseconds=1))
    return min(times, default=None)


def billing_of(event: Event, match: Match) -> MatchFacts:
    stage, round_number = stage_of(event, match)
    may_sit_out = FORMATS[event.rules.format].traits.allows_sitting_out and match.may_be_dropped
    return MatchFacts(str(match.id), stage, round_number, event.rules.best_of, list(match.wins), may_sit_out)
