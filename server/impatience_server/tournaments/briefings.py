"""Telling each player whom a change touches what happened to them, and what follows.

A briefing is a small row, written with the change. So no race's page has to read the event, however large it is.
"""

from datetime import timedelta
from typing import Final, NamedTuple

import msgspec
from msgspec.structs import replace

from impatience_engine.tournaments import Event, Match, MatchStatus, Next, Outcome, Outlook, stage_of
from impatience_protocol.messages import Briefing
from impatience_protocol.tournaments import TournamentStatus

from ..base.database import Pool
from ..net.conversation import Channel
from .change import TournamentChange
from .documents.public import placed

_KEPT_FOR: Final = timedelta(days=1)
_MOST_TOLD_AT_ONCE: Final = 10
_WRITE: Final = """
INSERT INTO briefings (tournament_id, at, player_id, rival_id, body)
SELECT $1, $2, * FROM unnest($3::text[], $4::text[], $5::json[])
"""
_UNTOLD: Final = f"""
SELECT listener, latest.id, terms->>'name', (SELECT name FROM players WHERE id = rival_id), body
FROM unnest($1::text[], $2::bigint[]) listening (listener, told), LATERAL (
    SELECT * FROM briefings WHERE player_id = listener AND id > told ORDER BY id DESC LIMIT {_MOST_TOLD_AT_ONCE}
) latest JOIN tournaments ON tournaments.id = tournament_id ORDER BY latest.id
"""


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
    # The id and the names are filled in when it is read.
    blank = Briefing(id=0, tournament=tournament.id, name="", next=Next.OVER if is_over else Next.OUT)
    bodies = []
    for player, (reason, match, race) in happenings.items():
        briefing = replace(blank, race=race, reason=reason, place=places.get(player))
        if player in qualifiers:
            briefing = replace(briefing, next=Next.QUALIFIED, break_s=tournament.terms.break_s or None)
        elif qualifiers and not tournament.cancelled:
            briefing = replace(briefing, next=Next.OUT)
        elif event and outlook and player in event.tallies:
            briefing = _with_what_follows(briefing, change, outlook, player, match)
        bodies.append(msgspec.json.encode(briefing).decode())
    rivals = [match.opponent(player) if match else None for player, (_, match, _) in happenings.items()]
    await change.connection.execute(_WRITE, tournament.id, change.now, list(happenings), rivals, bodies)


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


class Briefer:
    """Sends briefings to the lobby sockets of this node that have asked to listen. One may hear a briefing twice."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._listeners: dict[str, set[Channel]] = {}
        self._told: dict[str, int] = {}

    async def listen(self, player_id: str, channel: Channel) -> None:
        if channel not in self._listeners.setdefault(player_id, set()):
            self._listeners[player_id].add(channel)
            self._told[player_id] = 0
            await self._tell({player_id: 0})

    def leave(self, player_id: str, channel: Channel) -> None:
        self._listeners.get(player_id, set()).discard(channel)
        if not self._listeners.get(player_id):
            self._listeners.pop(player_id, None)
            self._told.pop(player_id, None)

    async def poll(self) -> None:
        if self._told:
            await self._tell(self._told)

    async def forget_old(self) -> None:
        await self._pool.execute("DELETE FROM briefings WHERE at < service_now() - $1::interval", _KEPT_FOR)

    async def _tell(self, told: dict[str, int]) -> None:
        rows = await self._pool.fetch(_UNTOLD, list(told), list(told.values()))
        for player_id, number, name, rival, body in rows:
            stored = msgspec.json.decode(body, type=Briefing)
            for channel in self._listeners.get(player_id, ()):
                self._told[player_id] = max(self._told[player_id], number)
                channel.send(replace(stored, id=number, name=name, rival=rival))
