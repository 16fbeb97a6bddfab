"""Who takes part in a running event: entering late, sitting out, withdrawing, and the end of its time."""

from collections.abc import Iterable
from typing import Final, TypeVar

from .event import Event, Match, MatchStatus, Tally
from .results import forfeit

Who = TypeVar("Who", str, str | None)

RESTS_S: Final = (5, 15, 45, 120, 300)
"""How long a player goes unpaired after dropping their first pairing, their second, and so on."""


def turned_up(event: Event, players: Iterable[str]) -> None:
    """These players got ready for a race of the event, whatever then became of it."""
    for player in players:
        event.tallies[player].has_turned_up = True


def join(event: Event, player: str) -> None:
    """Enter late, or come back after withdrawing, with the points already won."""
    if player not in event.tallies:
        event.entrants.append(player)
        event.tallies[player] = Tally()
    elif player in event.withdrawn:
        event.withdrawn.remove(player)


def substitute(event: Event, player: str, heir: str) -> None:
    """Put a newcomer in the player's place, in the past as well as from now on."""

    def renamed(each: Who) -> Who | str:
        return heir if each == player else each

    for players in (event.entrants, event.withdrawn, event.paused, event.busy):
        players[:] = map(renamed, players)
    event.tallies = {renamed(each): tally for each, tally in event.tallies.items()}
    for tally in event.tallies.values():
        tally.recent_rivals = tuple(map(renamed, tally.recent_rivals))
    for match in [match for match in event.matches if player in match.players]:
        event.mark_changed(match)
        match.players, match.winner = list(map(renamed, match.players)), renamed(match.winner)


def set_paused(event: Event, player: str, is_paused: bool) -> None:
    """Stop or resume pairing the player. A match of theirs that has begun goes on."""
    if player in event.paused:
        if not is_paused:
            event.paused.remove(player)
    elif is_paused and player in event.tallies and player not in event.withdrawn:
        event.paused.append(player)
        _drop_unbegun([match for match in event.unfinished() if player in match.players])


def drop_pairing(event: Event, match_id: int, player: str) -> None:
    """Sit out before getting ready, which costs nobody any points. A begun series or a replay can't be escaped so."""
    match = event.matches[match_id]
    if match.status is MatchStatus.RUNNING and match.may_be_dropped:
        match.status, match.is_hidden, match.live_race = MatchStatus.OVER, True, None
        rest_after_dropping(event, player)
    set_paused(event, player, True)


def rest_after_dropping(event: Event, player: str) -> None:
    """The wait grows, so that nobody can pick a rival by dropping the others."""
    tally = event.tallies[player]
    tally.rests_until_s = event.clock_s + RESTS_S[min(tally.pairings_dropped, len(RESTS_S) - 1)]
    tally.pairings_dropped += 1


def close(event: Event, is_paused: bool = False) -> None:
    """Stop pairing, because time is up. The event ends with its last running match."""
    event.is_closed = True
    _drop_unbegun(event.unfinished())
    event.is_over = not (is_paused or event.unfinished())


def withdraw(event: Event, player: str) -> None:
    """Forfeit the player's present and future matches. Their results stand, as does a finished event."""
    if event.is_over or player in event.withdrawn or player not in event.tallies:
        return
    event.withdrawn.append(player)
    if player in event.paused:
        event.paused.remove(player)
    for match in event.unfinished():
        if match.status is MatchStatus.RUNNING and player in match.players:
            forfeit(event, match, [player])


def _drop_unbegun(matches: list[Match]) -> None:
    for match in matches:
        if match.status is MatchStatus.PENDING and match.may_be_dropped:
            match.status, match.is_hidden = MatchStatus.OVER, True
