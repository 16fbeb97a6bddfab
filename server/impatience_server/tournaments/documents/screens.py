"""An event at its spectators' time.

With a delay, each change stores a snapshot of the event. So any node can show it as it stood, even to a page that has
just been opened, and a correction or a forfeit waits like a result.
"""

from datetime import datetime, timedelta
from typing import Final

import msgspec
from msgspec.structs import asdict, replace

from impatience_engine.tournaments import Standing
from impatience_protocol.screens import Screen, Snapshot
from impatience_protocol.tournaments import Tournament, TournamentStatus

from ...base.database import Pool
from ...players.store import read_players
from ...ratings.boards import ratings_among
from ..change import TournamentChange
from .public import Documents, placed
from .snapshots import STANDINGS_SHOWN, snapshot_of

_LIVE_SHOWN: Final = 16
"""A screen opens at most one socket for each."""
_LEAD: Final = timedelta(seconds=3)
"""A delayed race comes on this long before its deal, so that none of it is missed."""

# The newest snapshot stays last, even if its node's clock is a little behind.
_STORE: Final = """
INSERT INTO pictures VALUES ($1, greatest($2, (SELECT max(second) FROM pictures WHERE tournament_id = $1)), $3, $4)
ON CONFLICT (tournament_id, second) DO UPDATE SET due_at = $3, picture = $4
"""
_READ: Final = """
SELECT (SELECT picture FROM pictures WHERE tournament_id = $1 AND due_at <= $2 ORDER BY second DESC LIMIT 1),
       EXISTS (SELECT FROM pictures WHERE tournament_id = $1)
"""
_FORGET: Final = """
DELETE FROM pictures USING (
    SELECT tournament_id AS id, max(second) AS shown FROM pictures WHERE due_at <= $1 GROUP BY id HAVING count(*) > 1
) latest WHERE tournament_id = latest.id AND second < shown
"""
_RACING: Final = """
SELECT id FROM races
WHERE id = ANY($1) AND (started_at <= $2 OR status = 'countdown' AND $4) AND coalesce(ended_at > $3, true)
"""


async def store_snapshot(change: TournamentChange) -> None:
    tournament = change.tournament
    if tournament.event is None or tournament.terms.spectate == "sealed" or not tournament.terms.delay_s:
        return
    statement = "SELECT array(SELECT player_id FROM entrants WHERE tournament_id = $1 AND NOT removed)"
    standings = placed(tournament.event, set(await change.connection.fetchval(statement, tournament.id)))
    snapshot = msgspec.json.encode(snapshot_of(tournament, tournament.next_id, tournament.event, standings))
    due_at = change.now + timedelta(seconds=tournament.terms.delay_s)
    await change.connection.execute(_STORE, tournament.id, int(due_at.timestamp()), due_at, snapshot)


async def forget_shown_snapshots(pool: Pool, now: datetime) -> None:
    await pool.execute(_FORGET, now - timedelta(minutes=1))


async def read_screen(pool: Pool, documents: Documents, tournament_id: str, has_key: bool, now: datetime) -> Screen:
    """An event and the bracket of its cut have one screen, which moves on when the bracket starts."""
    tournament = await documents.read(tournament_id)
    is_delayed = tournament.spectate == "open" or (has_key and tournament.spectate == "commentated")
    delay_s = tournament.delay_s if is_delayed else 0
    tournament, snapshot = await _snapshot(pool, documents, tournament.previous or tournament.id, is_delayed, now)
    if snapshot.next and tournament.next:
        bracket, later = await _snapshot(pool, documents, tournament.next, is_delayed, now)
        if bracket.cancelled and bracket.started_at is None:
            snapshot = replace(snapshot, next=None)
        elif later.status is not TournamentStatus.OPEN:
            tournament, snapshot = bracket, later
    return await _screen(pool, tournament, snapshot, delay_s, now - timedelta(seconds=delay_s))


async def _snapshot(
    pool: Pool, documents: Documents, tournament_id: str, is_delayed: bool, now: datetime
) -> tuple[Tournament, Snapshot]:
    tournament, present = await documents.read_with_snapshot(tournament_id)
    if present and is_delayed:
        [(stored, has_any)] = await pool.fetch(_READ, tournament_id, now)
        if stored:
            return tournament, msgspec.json.decode(stored, type=Snapshot)
        # None are stored without a delay.
        present = None if has_any else present
    return tournament, present or _before_the_start(tournament)


def _before_the_start(tournament: Tournament) -> Snapshot:
    is_called_off = tournament.cancelled and tournament.started_at is None
    return Snapshot(
        status=TournamentStatus.OVER if is_called_off else TournamentStatus.OPEN,
        cancelled=is_called_off,
        field=len(tournament.entrants),
        standings=[Standing(entrant.player, 1) for entrant in tournament.entrants[:STANDINGS_SHOWN]],
    )


async def _screen(pool: Pool, tournament: Tournament, snapshot: Snapshot, delay_s: int, moment: datetime) -> Screen:
    called = [match.live_race for match in snapshot.live]
    being_played = {row[0] for row in await pool.fetch(_RACING, called, moment + _LEAD, moment, not delay_s)}
    live = sorted(
        snapshot.live, key=lambda match: (match.live_race not in being_played, match.id != tournament.featured)
    )
    live = live[:_LIVE_SHOWN]
    named = {player for match in live + snapshot.bracket for player in match.players if player}
    named.update(row.player for row in snapshot.standings)
    # An entry may have moved to another player since the document was read.
    heirs = await read_players(pool, unknown) if (unknown := list(named - tournament.players.keys())) else {}
    return Screen(
        **asdict(replace(snapshot, live=live)),
        **{name: getattr(tournament, name) for name in ("id", "previous", "name", "format", "traits", "variant")},
        best_of=tournament.best_of,
        delay_s=delay_s,
        featured=tournament.featured,
        racing=[match.live_race for match in live if match.live_race and match.live_race in being_played],
        players={each: tournament.players[each] for each in named - heirs.keys()} | heirs,
        ratings=await ratings_among(pool, list(named), tournament.variant),
    )
