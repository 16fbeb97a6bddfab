"""The windows of a league's matches: opening them, giving back lost time, reminding the players, and closing them."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import groupby
from typing import Final

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Match
from impatience_protocol.tournaments import MAX_WINDOW_S, TournamentStatus

from ...base.errors import Code, Refusal
from ..change import TournamentChange
from ..chat.reports import report_unplayed
from .news import tell_of_matches
from .runs import race_finished_runs, require_open_match

_NEARLY_DUE_S: Final = 24 * 3600
"""A short window is nearly due for its last quarter instead."""


async def open_matches(change: TournamentChange, due: list[Match]) -> None:
    for match in due:
        engine.open_window(change.event, match, _length_s(change))
    await tell_of_matches(change, "opened", due)


async def advance_windows(change: TournamentChange) -> None:
    """Does all that is due in the open matches. A run that was asked for in time is waited for."""
    renewed, nearly_due = [], []
    for match in _open(change):
        assert match.window
        event, window = change.event, match.window
        _give_back_lost_time(change, match)
        if engine.add_legs(event, match):
            engine.keep_open_until(event, match, event.clock_s + _length_s(change))
            renewed.append(match)
        await race_finished_runs(change, match)
        if change.tournament.paused:
            continue
        if event.clock_s >= window.due_s:
            if not (match.live_race or match.runs_under_way):
                sides = zip(match.players, match.legs[0].done, strict=True)
                engine.no_show(event, match.id, [player for player, is_done in sides if player and not is_done])
        elif not window.is_reminded and event.clock_s >= window.due_s - _warning_s(change):
            window.is_reminded = True
            nearly_due.append(match)
    await tell_of_matches(change, "new_deal", renewed)
    await tell_of_matches(change, "nearly_due", nearly_due)
    for due_at, matches in groupby(sorted(nearly_due, key=change.tournament.due_at), change.tournament.due_at):
        late = [each for match in matches for each in match.players if each and engine.next_leg(match, each)]
        await report_unplayed(change, due_at, late)


async def extend(change: TournamentChange, match: Match, due_at: datetime) -> bool:
    """Returns whether that changed anything."""
    require_open_match(change, match)
    was_due_at = change.tournament.due_at(match)
    if due_at == was_due_at:
        return False
    if not max(was_due_at, change.now) < due_at <= change.now + timedelta(seconds=MAX_WINDOW_S):
        days = timedelta(seconds=MAX_WINDOW_S).days
        advice = f"due_at must be later than the match's own, {was_due_at:%Y-%m-%d %H:%M} UTC, and within {days} days"
        raise Refusal(Code.BAD_DUE_TIME, advice, limit=days)
    engine.keep_open_until(change.event, match, change.tournament.clock_s_at(due_at))
    await tell_of_matches(change, "extended", [match])
    return True


def next_window_times(change: TournamentChange) -> Iterable[datetime]:
    """When a window closes or is nearly due."""
    for match in [] if change.tournament.paused else _open(change):
        due_at = change.tournament.due_at(match) + timedelta(milliseconds=1)
        yield from (due_at, due_at - timedelta(seconds=_warning_s(change)))


def _give_back_lost_time(change: TournamentChange, match: Match) -> None:
    """A window stands still during an outage, and during a pause."""
    assert match.window
    window, clock_s = match.window, change.event.clock_s
    due_s = change.tournament.clock_s_at(change.tournament.due_at(match))
    if window.is_paused != change.tournament.paused or due_s > window.due_s + 0.001:
        window.due_s = window.due_s + clock_s - window.counted_until_s if window.is_paused else due_s
        window.counted_until_s, window.is_paused = clock_s, change.tournament.paused


def _open(change: TournamentChange) -> list[Match]:
    tournament = change.tournament
    if tournament.terms.window_s is None or tournament.status is not TournamentStatus.RUNNING:
        return []
    return [match for match in change.event.unfinished() if match.window]


def _length_s(change: TournamentChange) -> int:
    return change.tournament.terms.window_s or 0


def _warning_s(change: TournamentChange) -> float:
    return min(_NEARLY_DUE_S, _length_s(change) / 4)
