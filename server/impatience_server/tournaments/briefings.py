"""Telling each player whom a change touches what happened to them, and what follows.

A briefing is a small entry in their inbox. So no race's page has to read the event, however large it is.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import replace

from impatience_engine.tournaments import Event, Match, MatchStatus, Next, Outcome, Outlook, stage_of
from impatience_protocol.messages import Briefing
from impatience_protocol.tournaments import TournamentStatus

from ..base.database import Pool
from ..base.languages import Language
from ..base.limits import LEAGUE_NEWS_LIFE
from ..base.slices import paced
from ..messaging.inbox import Alert, Entry, Kind, Letter, read_entries, send_each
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


async def _alert_of_result(pool: Pool, entry: Entry, briefing: Briefing, language: Language) -> Alert | None:
    if briefing.reason not in ("won", "lost", "tied"):
        return None
    title = language.translate(f"event.why_{briefing.reason}", name=briefing.rival or "")
    return Alert(title, briefing.name, f"/race/{briefing.race}")


LEAGUE_BRIEFING: Final = Kind("league_briefing", _describe, kept_for=LEAGUE_NEWS_LIFE, alert=_alert_of_result)
"""A league's players may come only once in a window."""

_STILL_OPEN: Final = """
SELECT entry.id, name, terms->>'starts_at', (terms->'check_in')::boolean AND NOT checked_in
FROM unnest($1::bigint[], $2::text[], $3::text[]) entry (id, player_id, tournament_id)
JOIN entrants USING (player_id, tournament_id) JOIN tournaments t ON t.id = tournament_id JOIN stages s ON s.id = t.id
WHERE t.status = 'open' AND NOT removed
"""


async def _describe_new_terms(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, Briefing]:
    stored = {entry.id: msgspec.json.decode(entry.body, type=Briefing) for entry in entries}
    players, stages = [entry.player_id for entry in entries], [each.tournament for each in stored.values()]
    return {
        number: replace(
            stored[number],
            id=number,
            name=name,
            starts_at=msgspec.convert(starts_at, datetime | None),
            must_check_in=bool(must_check_in),
        )
        for number, name, starts_at, must_check_in in await pool.fetch(_STILL_OPEN, list(stored), players, stages)
    }


NEW_TERMS: Final = Kind("new_terms", _describe_new_terms)
"""Unlike other briefings it waits until it is read, since the start may be months away."""


async def tell_of_new_terms(change: TournamentChange, reason: str) -> None:
    briefing = Briefing(id=0, tournament=change.tournament.id, name="", reason=reason, next=Next.START)
    entrants = await _entrants(change, change.tournament.id)
    await send_each(change.connection, NEW_TERMS, [Letter(player, body=briefing) for player in entrants])


class _Happening(NamedTuple):
    reason: str | None = None
    match: Match | None = None
    race: str | None = None


async def write_briefings(change: TournamentChange) -> None:
    tournament, event = change.tournament, change.tournament.event
    happenings = _happenings(change)
    is_over = tournament.status is TournamentStatus.OVER
    if not (happenings or is_over or change.was_over or tournament.paused != change.was_paused):
        return
    outlook = Outlook(event) if event and not is_over else None
    places = await _places(change, outlook, happenings)
    if change.was_over:
        happenings = await _outdated(change, places) | happenings
    elif is_over:
        for player in places:
            happening = happenings.get(player, _Happening())
            happenings[player] = happening._replace(reason="cancelled") if tournament.cancelled else happening
    elif event and outlook and tournament.paused != change.was_paused:
        reason = "paused" if tournament.paused else None
        for player in event.entrants:
            happening = happenings.get(player, _Happening())
            if outlook.next_for(player, None) is not Next.OUT:
                happenings[player] = happening._replace(reason=happening.reason or reason)
    if not happenings:
        return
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
    await send_each(change.connection, _kind_for(change), letters)


def _kind_for(change: TournamentChange) -> Kind:
    return LEAGUE_BRIEFING if change.tournament.terms.window_s else BRIEFING


async def _places(change: TournamentChange, outlook: Outlook | None, told: Iterable[str]) -> dict[str, int | None]:
    """Every entrant's place once the event is over. Before that, only places that play can no longer change."""
    tournament, event = change.tournament, change.tournament.event
    is_over = tournament.status is TournamentStatus.OVER
    if tournament.paused != change.was_paused and event:
        told = event.entrants
    if not (is_over or (event and outlook and any(map(outlook.has_final_place, event.tallies.keys() & told)))):
        return {}
    places: dict[str, int | None] = dict.fromkeys(await _entrants(change, tournament.id))
    for row in placed(event, places) if event and not tournament.cancelled else ():
        if not (row.is_absent or row.is_removed) and (outlook is None or outlook.has_final_place(row.player)):
            places[row.player] = row.place
    return places


async def _outdated(change: TournamentChange, places: dict[str, int | None]) -> dict[str, _Happening]:
    """Those whose last briefing from a finished event is no longer true, as after a correction or a rival's ban."""
    entrants = list(await _entrants(change, change.tournament.id))
    if change.tournament.status is not TournamentStatus.OVER:
        return dict.fromkeys(entrants, _Happening("reopened"))
    told = {}
    async for entry in paced(await read_entries(change.connection, entrants, change.now, [_kind_for(change)])):
        if (briefing := msgspec.json.decode(entry.body, type=Briefing)).tournament == change.tournament.id:
            told[entry.player_id] = briefing.place
    return {player: _Happening("place_changed") for player, place in told.items() if place != places[player]}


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
        return "missed_window" if match.window else "absent" if match.opponent(player) else "missed_round"
    return None


def _with_what_follows(
    briefing: Briefing, change: TournamentChange, outlook: Outlook, player: str, last: Match | None
) -> Briefing:
    following = outlook.next_for(player, last)
    briefing = replace(briefing, next=following, paused=change.tournament.paused and following is not Next.OUT)
    if match := outlook.match_of(player):
        stage, round_number = stage_of(change.event, match)
        briefing = replace(briefing, stage=stage, round=round_number)
    is_between_rounds = following in (Next.MATCH, Next.LOSERS_BRACKET, Next.SECOND_FINAL, Next.ROUND)
    if is_between_rounds and change.tournament.format.traits.has_rounds:
        briefing = replace(briefing, break_s=change.tournament.terms.break_s or None)
    return briefing
