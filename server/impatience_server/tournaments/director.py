"""Running tournaments. Each change is one transaction under the event's lock, which any node may run."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import datetime, timedelta
from typing import Final, TypeVar

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Match, PairingField
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Terms, TournamentStatus

from ..base.background import Background, in_turns, logging_failure
from ..base.database import Pool, transaction
from ..base.ids import no_such
from ..base.limits import TOURNAMENT_LIFE
from ..base.shelf import Shelf
from ..cluster.clock import Clock
from ..cluster.deadlines import Deadlines
from ..lobby.calls import call_players
from ..lobby.queue import drop_seeks
from ..messaging.delivery import Delivery
from ..messaging.topics import Topics
from ..messaging.webhooks import Chat, set_webhook
from ..players.store import read_players
from ..races.creation import new_tournament_race
from ..races.race import RaceRecord
from ..races.rows import insert_race, read_races
from ..races.store import Races
from .accounts import release_if_abandoned, withdraw_the_barred
from .briefings import write_briefings
from .change import TournamentChange
from .chat.reports import Before, report_change
from .creation import check_open_tournament_limit, insert_tournament
from .documents.screens import store_snapshot
from .entering.check_in import tell_if_check_in_is_open
from .entering.handover import hand_over_to_heirs
from .leagues.runs import take_league_run, unseal_spent_runs
from .leagues.secrecy import public_state
from .leagues.windows import advance_windows, next_window_times, open_matches
from .record import read_tournament, save_tournament
from .running.breaks import after_breaks
from .running.calls import billing_of, callable_matches, next_call_at, note_busy_players
from .running.cut import make_cut
from .running.heats import advance_heat, enrol, next_look_at, take_run, unseal_past_heat
from .running.pairing import pair_in_subprocess
from .series.repeats import repeat_if_due
from .storage import EventCopy

T = TypeVar("T")

_TOLD_A_TURN: Final = 8
_DELETE_UNPLAYED: Final = """
DELETE FROM tournaments t WHERE started_at IS NULL AND ended_at < now() - $1::interval
AND NOT EXISTS (SELECT FROM tournaments WHERE founding_id = t.id) AND NOT (has_roster AND founding_id IS NOT NULL)
"""
"""A member's link may name any event of their series."""
_IS_DUE: Final = "SELECT EXISTS (SELECT FROM tournament_deadlines WHERE tournament_id = $1 AND due_at <= $2)"
_CREATE_FOR_S: Final = 4
"""A transaction has only so long. The matches that are left after this wait like those of busy players."""
_COPIES_KEPT: Final = 32
_LARGEST_PAIRED_IN_PROCESS: Final = 32
_PAIR_AGAIN_AFTER: Final = timedelta(seconds=10)
"""A round that is still unpaired after this long is tried again, in case the node that was pairing it has died."""


class _NothingDue(Exception):
    """Every node sees a deadline, and another one has dealt with this."""


class Director:
    def __init__(
        self,
        pool: Pool,
        clock: Clock,
        races: Races,
        delivery: Delivery,
        topics: Topics,
        deadlines: Deadlines,
        background: Background,
        is_capped: bool,
    ) -> None:
        self._pool = pool
        self._clock = clock
        self._races = races
        self._delivery = delivery
        self._topics = topics
        self._deadlines = deadlines
        self._background = background
        self._is_capped = is_capped
        self._being_paired: set[str] = set()
        self._copies = Shelf(EventCopy, size=_COPIES_KEPT)

    async def create(self, organiser: Player, terms: Terms, entry_code: str | None, chat: Chat | None) -> str:
        async with self._pool.acquire() as connection, connection.transaction():
            if self._is_capped:
                await check_open_tournament_limit(connection, organiser.id)
            made = await insert_tournament(connection, organiser.id, terms, entry_code=entry_code)
            if chat:
                await set_webhook(connection, made, chat)
            return made

    @asynccontextmanager
    async def changing(
        self, tournament_id: str, *, if_due: bool = False, may_be_secret: bool = False
    ) -> AsyncIterator[TournamentChange]:
        """Lock a tournament and bring it up to date. Afterwards, start due races, save, and tell its followers.

        With `may_be_secret`, the caller changes nothing but a league's runs.
        """
        # This node's changes of one event queue for its copy, so that they don't fill the pool waiting for its lock.
        async with self._copies.borrow(tournament_id) as copy, transaction(self._pool) as connection:
            if not await connection.fetchval("SELECT lock_event($1)", tournament_id):
                raise no_such("tournament", tournament_id)
            if if_due and not await connection.fetchval(_IS_DUE, tournament_id, self._clock.now()):
                raise _NothingDue
            tournament = await read_tournament(connection, tournament_id, copy)
            change = TournamentChange(connection, tournament, self._clock.now())
            before = Before.of(tournament)
            seen = public_state(tournament) if may_be_secret else None
            await _catch_up(change)
            yield change
            await repeat_if_due(change, self._is_capped)
            await advance_heat(change)
            await advance_windows(change)
            await note_busy_players(change)
            field = _pair_if_small(change)
            withdrawn = change.tournament.event.withdrawn if change.tournament.event else []
            aborted = await self._races.set_aside(connection, change.overridden_races(), withdrawn)
            for race in aborted:
                change.take_set_aside(race)
            await unseal_past_heat(change)
            await unseal_spent_runs(change)
            called = await call_players(connection, await _create_due_races(change))
            await make_cut(change)
            await write_briefings(change)
            await report_change(change, before)
            await store_snapshot(change)
            is_of_runs_alone = may_be_secret and change.has_touched_runs and not change.has_other_news
            is_secret = is_of_runs_alone and seen == public_state(tournament)
            await save_tournament(connection, tournament, copy, is_secret)
            due_at = await _set_deadline(change, is_pairing=field is not None)
        for commitment in change.published:
            self._races.note_published(commitment)
        await _tell_in_turns(self._races.announce, aborted)
        await _tell_in_turns(self._races.announce_change, change.changed_races)
        self._delivery.hurry(called)
        for stage_id in change.changed_stages:
            for topic in ("tournament", "excerpt", "my_rows", "leaders"):
                self._topics.announce(topic, stage_id)
        if due_at:
            self._deadlines.expect(int(due_at.timestamp() * 1000))
        if field and tournament_id not in self._being_paired:
            self._being_paired.add(tournament_id)
            self._background.start(self._pair(tournament_id, field))

    async def advance(self, tournament_id: str) -> None:
        with suppress(_NothingDue):
            async with self.changing(tournament_id, if_due=True, may_be_secret=True):
                pass

    async def delete_unplayed(self) -> None:
        await self._pool.execute(_DELETE_UNPLAYED, TOURNAMENT_LIFE)

    async def _pair(self, tournament_id: str, field: PairingField) -> None:
        with logging_failure("pairing"):
            try:
                pairs = await pair_in_subprocess(field)
            finally:
                self._being_paired.discard(tournament_id)
            async with self.changing(tournament_id) as change:
                # Another node may have been quicker, or someone may have withdrawn.
                if _field_to_pair(change) == field:
                    engine.add_round(change.event, pairs)


async def _tell_in_turns(tell: Callable[[T], None], subjects: Sequence[T]) -> None:
    async for some in in_turns(subjects, _TOLD_A_TURN):
        for subject in some:
            tell(subject)


async def _catch_up(change: TournamentChange) -> None:
    """Take in the races that have ended and the deadlines that have passed since the last change."""
    rows = await change.connection.fetch(
        "DELETE FROM tournament_deadlines WHERE tournament_id = $1 RETURNING race_id, due_at <= $2",
        change.tournament.id,
        change.now,
    )
    change.has_other_news = any(is_due and not race_id for race_id, is_due in rows)
    ended = await read_races(change.connection, [race_id for race_id, _ in rows if race_id])
    for race in sorted(ended, key=lambda race: race.ended_at or change.now):
        if race.heat:
            await take_run(change, race)
        elif race.is_solo:
            take_league_run(change, race)
        else:
            change.take_result(race)
    await withdraw_the_barred(change)
    await hand_over_to_heirs(change)
    await release_if_abandoned(change)
    await tell_if_check_in_is_open(change)
    await change.start_or_expire_if_due()
    await advance_windows(change)
    await note_busy_players(change)
    _advance_event(change)


def _advance_event(change: TournamentChange) -> list[Match]:
    """Advance the event, keep the tournament's status in step with it, and return the matches that need a race."""
    tournament = change.tournament
    if tournament.event is None or tournament.cancelled:
        return []
    if tournament.closes_at and change.now >= tournament.closes_at and not tournament.event.is_over:
        engine.close(tournament.event, tournament.paused)
    due = engine.advance(tournament.event, tournament.paused)
    tournament.status = TournamentStatus.OVER if tournament.event.is_over else TournamentStatus.RUNNING
    tournament.ended_at = (tournament.ended_at or change.now) if tournament.event.is_over else None
    return [] if tournament.paused else due


def _field_to_pair(change: TournamentChange) -> PairingField | None:
    _advance_event(change)
    is_going = change.tournament.status is TournamentStatus.RUNNING and not change.tournament.paused
    return engine.pairing_wanted(change.event) if is_going else None


def _pair_if_small(change: TournamentChange) -> PairingField | None:
    """Pair a small event's waiting round at once. A large one's field is returned, to be paired in another process."""
    while (field := _field_to_pair(change)) and len(change.event.entrants) <= _LARGEST_PAIRED_IN_PROCESS:
        engine.add_round(change.event, engine.pair_by_points(field))
    return field


async def _create_due_races(change: TournamentChange) -> list[RaceRecord]:
    due = await after_breaks(change, _advance_event(change))
    if change.tournament.terms.window_s:
        await open_matches(change, due)
        return []
    if not (due := await callable_matches(change, due)):
        return []
    connection, tournament = change.connection, change.tournament
    players = await read_players(connection, [player for match in due for player in match.players if player])
    races, began = [], time.monotonic()
    for match in due:
        if time.monotonic() > began + _CREATE_FOR_S:
            change.awaits_busy_players = True
            break
        rivals = [players[player] for player in match.players if player]
        races.append(new_tournament_race(tournament.id, tournament.terms, rivals, change.now))
        races[-1].billing = billing_of(change.event, match)
        if change.event.heat:
            enrol(change, races[-1], match)
        await insert_race(connection, races[-1])
        engine.race_started(change.event, match.id, races[-1].id)
    await drop_seeks(connection, [seat.player.id for race in races for seat in race.seats])
    return races


async def _set_deadline(change: TournamentChange, is_pairing: bool) -> datetime | None:
    """Store the tournament's next deadline, and return it."""
    tournament = change.tournament
    if tournament.status is TournamentStatus.OVER:
        return None
    times = [tournament.expires_at, tournament.closes_at, None if tournament.started_at else tournament.starts_at]
    times.append(change.now + _PAIR_AGAIN_AFTER if is_pairing else None)
    times += [next_call_at(change), next_look_at(change), *next_window_times(change)]
    times += [each.until for each in tournament.breaks]
    times.append(None if tournament.started_at else tournament.check_in_from)
    due_at = min(each for each in times if each and each > change.now)
    await change.connection.execute("INSERT INTO tournament_deadlines VALUES ($1, $2)", tournament.id, due_at)
    return due_at
