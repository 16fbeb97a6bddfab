"""Cutting an event down to what fits on a screen."""

from collections import Counter
from typing import Final

from impatience_engine.tournaments import FORMATS, Event, Match, MatchStatus, Standing, stage_of
from impatience_engine.tournaments.event import Section
from impatience_protocol.screens import ShownMatch, Snapshot
from impatience_protocol.tournaments import Tournament

from ..record import TournamentRecord

STANDINGS_SHOWN: Final = 40
_LIVE_KEPT: Final = 64
"""More than a screen shows, so that a match which is featured during the delay is likely to be among them."""
_BRACKET_ROWS: Final = 16
_BRACKET_ROUNDS: Final = 6
_LAST_ROUNDS_KEPT: Final = 3
_BY_IMPORTANCE: Final = (Section.FINAL, Section.MAIN, Section.LOSERS, Section.THIRD)


def snapshot_of(
    tournament: Tournament | TournamentRecord, next_id: str | None, event: Event, standings: list[Standing]
) -> Snapshot:
    is_bracket = FORMATS[event.rules.format].traits.is_bracket
    places = {row.player: row.place for row in standings}

    def importance(match: Match) -> tuple[bool, int, int, int, int]:
        rank = sum(places[player] for player in match.players if player)
        round_reached = match.round if is_bracket else 0
        return str(match.id) != tournament.featured, _BY_IMPORTANCE.index(match.section), -round_reached, rank, match.id

    live = sorted((match for match in event.unfinished() if match.live_race), key=importance)
    return Snapshot(
        status=tournament.status,
        paused=tournament.paused,
        cancelled=tournament.cancelled,
        next=next_id,
        field=len(standings),
        standings=standings[:STANDINGS_SHOWN],
        bracket=[_shown(event, match) for match in _present_rounds(event)] if is_bracket else [],
        live=[_shown(event, match) for match in live[:_LIVE_KEPT]],
    )


def _present_rounds(event: Event) -> list[Match]:
    """The losers' bracket is drawn under the winners', so the two share the rows."""
    visible = [match for match in event.matches if not match.is_hidden]
    kept, rows = [match for match in visible if match.section in (Section.FINAL, Section.THIRD)], 0
    for section in (Section.MAIN, Section.LOSERS):
        if matches := [match for match in visible if match.section is section]:
            unfinished = [match.round for match in matches if match.status is not MatchStatus.OVER]
            first = min([*unfinished, max(match.round for match in matches) - _LAST_ROUNDS_KEPT + 1])
            shown = [match for match in matches if first <= match.round < first + _BRACKET_ROUNDS]
            rows += max(Counter(match.round for match in shown).values())
            kept += shown
    return kept if rows <= _BRACKET_ROWS else []


def _shown(event: Event, match: Match) -> ShownMatch:
    stage, round_number = stage_of(event, match)
    winner_to = event.next_shown(match)
    return ShownMatch(
        id=str(match.id),
        section=match.section,
        stage=stage,
        round=round_number,
        players=list(match.players),
        status=match.status,
        winner=match.winner,
        outcome=match.outcome,
        wins=list(match.wins),
        live_race=match.live_race,
        winner_to=None if winner_to is None else str(winner_to),
    )
