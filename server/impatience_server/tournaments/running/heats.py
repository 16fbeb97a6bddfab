"""Running a heat: a round in which everyone races one deal from one countdown, each in a race of their own.

While a heat is on, its tournament is looked at about once a second. That finds the moment when everyone is ready, and
gives the live board a new version.
"""

from datetime import datetime, timedelta
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine import tournaments as engine
from impatience_engine.race import IDLE_MS, SeatResult, done_at
from impatience_engine.tournaments import Heat, Match
from impatience_protocol.documents import HeatFacts, RaceStatus

from ...cluster.outages import put_off
from ...deals.pool import take_or_make_do
from ...lobby.booking import racing_among
from ...races import heats as races
from ...races.race import RaceRecord
from ..change import TournamentChange

_LOOK_WHILE_GATHERING: Final = timedelta(milliseconds=400)
_LOOK_WHILE_RACING: Final = timedelta(seconds=1)
_TIME_TO_TELL_A_RACER: Final = timedelta(milliseconds=2)
"""The countdown is this much longer for each racer, so that the last to be told still sees all of it."""


def enrol(change: TournamentChange, race: RaceRecord, match: Match) -> None:
    """Make a new race one of the present heat's."""
    event, heat = change.event, _heat(change)
    assert heat
    if heat.called_at_s is None:
        heat.called_at_s = event.clock_s
    race.heat = HeatFacts(match.round, event.rounds or 0, len(event.matches) - heat.first_match)
    race.wants_deal = race.listed = False


async def take_run(change: TournamentChange, race: RaceRecord) -> None:
    heat, match_id, [seat] = _heat(change), change.awaited_races.get(race.id), race.seats
    if heat is None or match_id is None or change.event.matches[match_id].live_race != race.id:
        return
    del change.awaited_races[race.id]
    if race.status is RaceStatus.OVER:
        engine.run_ended(change.event, match_id, SeatResult(seat.status, seat.peak, seat.time_ms))
        done_ms = done_at(seat) or 0
        heat.first_done_ms = done_ms if heat.first_done_ms is None else min(heat.first_done_ms, done_ms)
    elif race.absent:
        engine.run_missed(change.event, match_id)
    elif heat.is_dealt:
        for match in change.event.runs():
            change.explain("round_replayed", match)
        engine.replay_heat(change.event)
        await change.log("round_replayed", count=change.event.rounds_paired)
    else:
        engine.race_void(change.event, match_id)


async def advance_heat(change: TournamentChange) -> None:
    """Start the countdown once everyone is ready or too late, and then tell the races of the first who is done."""
    if (heat := _heat(change)) is None or heat.called_at_s is None:
        return
    if not heat.is_dealt:
        await _count_down_if_gathered(change, heat)
    elif heat.first_done_ms is not None and heat.first_done_ms != heat.told_done_ms:
        heat.told_done_ms = heat.first_done_ms
        dealt_at = _time_of(change, heat.deals_at_s or 0)
        look_at = dealt_at + timedelta(milliseconds=heat.first_done_ms + IDLE_MS)
        live = list(change.live_races())
        change.changed_races += await races.note_first_done(change.connection, live, heat.first_done_ms, look_at)


async def unseal_past_heat(change: TournamentChange) -> None:
    """Open the seed and the replays of a heat that is over, void or cancelled. Its races must all have ended."""
    event, heat = change.tournament.event, _heat(change)
    if event is None or not change.tournament.format.traits.has_heats or (heat and heat.is_dealt):
        return
    if sealed := await races.sealed_races(change.connection, change.tournament.id):
        latest = event.matches[-2 * len(event.entrants) :]
        placed = {match.races[-1]: {"place": match.place, "points": match.points} for match in latest if match.place}
        change.published = await races.unseal(change.connection, {each: placed.get(each, {}) for each in sealed})
        change.changed_races += sealed


def next_look_at(change: TournamentChange) -> datetime | None:
    if (heat := _heat(change)) is None or heat.called_at_s is None:
        return None
    return change.now + (_LOOK_WHILE_RACING if heat.is_dealt else _LOOK_WHILE_GATHERING)


async def _count_down_if_gathered(change: TournamentChange, heat: Heat) -> None:
    event, terms, live = change.event, change.tournament.terms, list(change.live_races())
    uncalled = [match for match in event.unfinished() if not match.live_race]
    if uncalled and await _is_worth_waiting_for(change, heat, [match.runner for match in uncalled]):
        return
    # Each race sees to its own player's no-show, and gives back the time that a fault of ours took from them.
    if any(runner.status is SeatStatus.WAITING for runner in await races.read_runners(change.connection, live)):
        return
    if live:
        if (deal := await take_or_make_do(change.connection, terms.variant, terms.deal)) is None:
            change.changed_races += await races.await_deal(change.connection, live)
            return
        wait = timedelta(seconds=terms.countdown_s or 0) + len(live) * _TIME_TO_TELL_A_RACER
        heat.deals_at_s = event.clock_s + wait.total_seconds()
        change.changed_races += await races.count_down(change.connection, live, change.now + wait, *deal)
    for match in uncalled:
        engine.run_missed(event, match.id)


async def _is_worth_waiting_for(change: TournamentChange, heat: Heat, uncalled: list[str]) -> bool:
    """Those who are racing elsewhere may hold up the round for the length of one, and then they miss it."""
    tournament, called_at = change.tournament, _time_of(change, heat.called_at_s or 0)
    until = called_at + timedelta(seconds=max(tournament.terms.no_show_s, tournament.terms.time_limit_s or 0))
    if tournament.paused or change.now < put_off(until, tournament.outages, called_at):
        return True
    return len(await racing_among(change.connection, uncalled)) < len(uncalled)


def _heat(change: TournamentChange) -> Heat | None:
    tournament = change.tournament
    return tournament.event.heat if tournament.event and not tournament.cancelled else None


def _time_of(change: TournamentChange, clock_s: float) -> datetime:
    return change.now + timedelta(seconds=clock_s - change.event.clock_s)
