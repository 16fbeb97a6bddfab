"""Noting what a change to an event gives its chat to say. A report holds ids, and is worded when it is posted."""

from collections.abc import Iterable
from datetime import datetime
from itertools import groupby
from typing import Final, Literal, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from impatience_engine.tournaments import Event, Match, MatchStatus, Outcome, stage_of
from impatience_protocol.tournaments import TournamentStatus

from ...base.slices import paced_list
from ...messaging.webhooks import queue_lines, webhook_id
from ...races.secrecy import END_SEEN_AT, IS_END_UNSEEN
from ..change import TournamentChange
from ..documents.public import placed
from ..record import TournamentRecord

_PLACES_OF_A_HEAT: Final = 10
_MOST_ON_A_PODIUM: Final = 16
_LAST_END_SEEN_AT: Final = f"""
SELECT max({END_SEEN_AT}) FROM races race
WHERE tournament_id = ANY($1) AND ended_at > $2::timestamptz - interval '1 hour' AND {IS_END_UNSEEN}
"""


class Report(Struct, frozen=True, omit_defaults=True):
    """One line of a post, or the whole of a post that has only a heading."""

    kind: Literal["start", "pairings", "results", "unplayed", "podium", "cancelled", "trial"]
    tournament: str
    players: list[str] = []
    match: str | None = None
    stage: str | None = None
    round: int | None = None
    winner: str | None = None
    outcome: str | None = None
    wins: list[int] | None = None
    place: int | None = None
    is_corrected: bool = False
    due_at: datetime | None = None


class Before(NamedTuple):
    """What a change began with."""

    had_started: bool
    match_count: int
    statuses: dict[int, MatchStatus]
    """Of the unfinished matches."""
    first_unplaced_run: int = 0

    @classmethod
    def of(cls, tournament: TournamentRecord) -> Self:
        if (event := tournament.event) is None:
            return cls(False, 0, {})
        statuses = {match.id: match.status for match in event.unfinished()}
        return cls(True, len(event.matches), statuses, event.heat.first_match if event.heat else len(event.matches))

    def status_of(self, match: Match) -> MatchStatus:
        return self.statuses.get(match.id, MatchStatus.PENDING if match.id >= self.match_count else MatchStatus.OVER)


async def report_change(change: TournamentChange, before: Before) -> None:
    """Call it before the event is saved, while that still knows which matches have changed."""
    tournament, event = change.tournament, change.tournament.event
    if not (event or tournament.cancelled) or not (
        outlet_id := await webhook_id(change.connection, tournament.founding_id)
    ):
        return
    reports = []
    if tournament.cancelled:
        reports += [] if change.was_over else [Report("cancelled", tournament.id)]
    elif event:
        reports += [] if before.had_started else [Report("start", tournament.id)]
        changed = [event.matches[each] for each in sorted(event.active) if not event.matches[each].is_hidden]
        describe = _of_heats if tournament.format.traits.has_heats else _of_matches
        reports += await paced_list(describe(change, before, changed))
        if tournament.status is TournamentStatus.OVER and (change.is_corrected or not change.was_over):
            reports += await _podium(change, event)
    await _queue(change, outlet_id, reports)


async def report_unplayed(change: TournamentChange, due_at: datetime, player_ids: list[str]) -> None:
    """Names those who have yet to play matches that are due by this time."""
    if outlet_id := await webhook_id(change.connection, change.tournament.founding_id):
        reports = [Report("unplayed", change.tournament.id, [each], due_at=due_at) for each in player_ids]
        await _queue(change, outlet_id, reports)


async def _queue(change: TournamentChange, outlet_id: int, reports: list[Report]) -> None:
    """A pairing can give a result away too, so everything waits until the spectators have seen each race end."""
    tournament, seen_at = change.tournament, None
    if reports and tournament.terms.delay_s:
        seen_at = await change.connection.fetchval(
            _LAST_END_SEEN_AT, [tournament.id, tournament.previous_id], change.now
        )
    if reports:
        await queue_lines(change.connection, outlet_id, reports, seen_at or change.now)


def _about(change: TournamentChange, match: Match) -> Report:
    stage, round_number = stage_of(change.event, match)
    players = [each for each in match.players if each]
    return Report("results", change.tournament.id, players, str(match.id), stage, round_number)


def _of_matches(change: TournamentChange, before: Before, matches: list[Match]) -> Iterable[Report]:
    for match in matches:
        is_correction = before.status_of(match) is MatchStatus.OVER
        has_news = match.status is MatchStatus.OVER and (change.is_corrected or not is_correction)
        if has_news and match.outcome is not Outcome.BYE and all(match.players):
            result = replace(_about(change, match), winner=match.winner, outcome=match.outcome, wins=match.wins)
            yield replace(result, is_corrected=is_correction)
    for match in matches:
        if match.status is MatchStatus.RUNNING and before.status_of(match) is not match.status and not match.has_begun:
            due_at = change.tournament.due_at(match) if match.window else None
            yield replace(_about(change, match), kind="pairings", due_at=due_at)


def _of_heats(change: TournamentChange, before: Before, matches: list[Match]) -> Iterable[Report]:
    """A run has a place only when its whole round is over."""
    unreported = [match for match in matches if match.id >= before.first_unplaced_run]
    for _, same_round in groupby(unreported, key=lambda match: match.round):
        runs = list(same_round)
        for run in sorted((run for run in runs if run.place), key=lambda run: run.place or 0)[:_PLACES_OF_A_HEAT]:
            yield replace(_about(change, run), place=run.place, is_corrected=change.is_corrected)
        # Its first run stands for the round.
        heat = change.event.heat
        if heat and runs[0].id == heat.first_match >= before.match_count:
            yield replace(_about(change, runs[0]), kind="pairings", players=[], match=None)


async def _podium(change: TournamentChange, event: Event) -> list[Report]:
    """Where there is a cut, the podium is the bracket's."""
    if change.tournament.next_id:
        return []
    statement = "SELECT player_id FROM entrants WHERE tournament_id = $1 AND NOT removed"
    entrants = {player_id for (player_id,) in await change.connection.fetch(statement, change.tournament.id)}
    return [
        Report("podium", change.tournament.id, [row.player], place=row.place, is_corrected=change.was_over)
        for row in placed(event, entrants)[:_MOST_ON_A_PODIUM]
        if row.place <= 3 and not (row.is_absent or row.is_removed)
    ]
