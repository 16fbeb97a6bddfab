"""Telling each player whom a change touches what happened to them, and what follows.

A briefing is a small entry in their inbox. So no race's page has to read the event, however large it is.
"""

from datetime import datetime, timedelta
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import replace

from impatience_engine.tournaments import Event, Match, MatchStatus, Next, Outcome, Outlook, stage_of
from impatience_protocol.messages import Briefing
from impatience_protocol.tournaments import TournamentStatus

from ..base.database import Pool
from ..messaging.inbox import Entry, Kind, Letter, send_each
from .change import TournamentChange
from .documents.public import placed

_NAMES: Final = """
SELECT (SELECT name FROM stages WHERE id = tournament_id), (SELECT name FROM players WHERE id = rival_id)
FROM unnest($1::text[], $2::text[]) WITH ORDINALITY named (tournament_id, rival_id, number) ORDER BY number
"""


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Briefing]:
    """A stored briefing has no id and no event's name, and has its rival's id in place of their name."""
    stored = [msgspec.json.decode(entry.body, type=Briefing) for entry in entries]
    names = await pool.fetch(_NAMES, [each.tournament for each in stored], [each.rival for each in stored])
    return {
        entry.id: replace(briefing, id=entry.id, name=name, rival=rival)
        for entry, briefing, (name, rival) in zip(entries, stored, names, strict=True)
        if name is not None
    }


BRIEFING: Final = Kind("briefing", _describe, kept_for=timedelta(days=1), most=10)


class _Happening(NamedTuple):
    reason: str | None = None
    match: Match | None = None
    race: str | None = None


async def write_briefings(change: TournamentChange) -> None:
    tournament, event = change.tournament, change.tournament.event
    happenings = _happenings(change)
    is_over = tournament.status is TournamentStatus.OVER
    places: dict[str, int | None] = {}
    if is_over and (happenings or not change.was_over):
        places = dict.fromkeys(await _entrants(change, tournament.id))
        if event and not tournament.cancelled:
            places |= {row.player: row.place for row in placed(event, places) if not (row.is_absent or row.is_removed)}
        for player in () if change.was_over else places:
            happening = happenings.get(player, _Happening())
            happenings[player] = happening._replace(reason="cancelled") if tournament.cancelled else happening
    if not happenings:
        return
    outlook = Outlook(event) if event and not is_over else None
    qualifiers = await _entrants(change, tournament.next_id) if is_over and tournament.next_id else set()
    blank = Briefing(id=0, tournament=tournament.id, name="", next=Next.OVER if is_over else Next.OUT)
    letters = []
    for player, (reason, match, race) in happenings.items():
        rival_id = match.opponent(player) if match else None
        briefing = replace(blank, race=race, reason=reason, rival=rival_id, place=places.get(player))
        if player in qualifiers:
            briefing = replace(briefing, next=Next.QUALIFIED, break_s=tournament.terms.break_s or None)
        elif qualifiers and not tournament.cancelled:
            briefing = replace(briefing, next=Next.OUT)
        elif event and outlook and player in event.tallies:
            briefing = _with_what_follows(briefing, change, outlook, player, match)
        letters.append(Letter(player, body=briefing))
    await send_each(change.connection, BRIEFING, letters)


async def _entrants(change: TournamentChange, tournament_id: str) -> set[str]:
    statement = "SELECT player_id FROM entrants WHERE tournament_id = $1 AND NOT removed"
    return {player_id for (player_id,) in await change.connection.fetch(statement, tournament_id)}


def _happenings(change: TournamentChange) -> dict[str, _Happening]:
    happenings: dict[str, _Happening] = {}
    for match, race in change.were_unfinished:
        has_race_ended = race is not None and race != match.live_race
        if has_race_ended or (match.status is MatchStatus.OVER and match.outcome is not Outcome.BYE):
            for player in filter(None, match.players):
                # A walkover may follow a race at once, and the page of that race is the one that the player has open.
                earlier = happenings.get(player, _Happening())
                reason = _reason(change.tournament.event, match, player)
                if reason or race:
                    happenings[player] = _Happening(reason, match, race or earlier.race)
    for player, (reason, about) in change.reasons.items():
        happenings[player] = _Happening(reason, about, happenings.get(player, _Happening()).race)
    return happenings


def _reason(event: Event | None, match: Match, player: str) -> str | None:
    if event is None or match.status is not MatchStatus.OVER:
        return None
    if match.is_hidden:
        return "dropped" if match.races and player not in event.paused else None
    if match.outcome is Outcome.FORFEIT and match.winner == player:
        return "rival_withdrew" if match.opponent(player) in event.withdrawn else "rival_absent"
    if match.outcome in (Outcome.FORFEIT, Outcome.NO_SHOW) and player not in event.withdrawn:
        return "absent" if match.opponent(player) else "missed_round"
    return None


def _with_what_follows(
    briefing: Briefing, change: TournamentChange, outlook: Outlook, player: str, last: Match | None
) -> Briefing:
    following = outlook.next_for(player, last)
    briefing = replace(briefing, next=following)
    if match := outlook.match_of(player):
        stage, round_number = stage_of(change.event, match)
        briefing = replace(briefing, stage=stage, round=round_number)
    is_between_rounds = following in (Next.MATCH, Next.LOSERS_BRACKET, Next.SECOND_FINAL, Next.ROUND)
    if is_between_rounds and change.tournament.format.traits.has_rounds:
        briefing = replace(briefing, break_s=change.tournament.terms.break_s or None)
    return briefing
