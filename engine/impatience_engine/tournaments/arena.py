"""An arena: whoever is free is paired at once, until time is up."""

from typing import Final

from .event import Event, Match, MatchStatus, Tally

MAX_ARENA_MATCHES: Final = 20_000


def join(event: Event, player: str) -> None:
    """Enter late, or come back after withdrawing, with the points already won."""
    if player not in event.tallies:
        event.entrants.append(player)
        event.tallies[player] = Tally()
    elif player in event.withdrawn:
        event.withdrawn.remove(player)


def set_paused(event: Event, player: str, is_paused: bool) -> None:
    """Stop or resume pairing the player. A match of theirs that has begun goes on."""
    if player in event.paused:
        if not is_paused:
            event.paused.remove(player)
    elif is_paused and player in event.tallies and player not in event.withdrawn:
        event.paused.append(player)
        _drop_unbegun([match for match in event.unfinished() if player in match.players])


def close(event: Event) -> None:
    """Time is up: pair no more, and end with the last running match."""
    event.is_closed = True
    _drop_unbegun(event.unfinished())
    event.is_over = not event.unfinished()


def pair_arena(event: Event) -> None:
    if event.is_closed:
        return
    unavailable = {player for match in event.unfinished() for player in match.players}
    unavailable.update(event.withdrawn, event.paused)
    free = [player for player in event.entrants if player not in unavailable]
    free.sort(key=lambda player: -event.tallies[player].points)
    if len(free) % 2:
        # Whoever has just played waits, so that nobody is left out twice running.
        free.remove(max(reversed(free), key=lambda player: _recency(event.tallies[player])))
    _part_rematches(event, free)
    for first, second in zip(free[::2], free[1::2], strict=True):
        event.add_match(1, first, second)
        if len(event.matches) >= MAX_ARENA_MATCHES:
            event.is_closed = True
            return


def _recency(tally: Tally) -> tuple[int, int]:
    return tally.last_match, tally.wins + tally.ties + tally.losses


def _part_rematches(event: Event, free: list[str]) -> None:
    """Swap neighbours so that no pair has just met. A player has one last opponent, so one swap a pair is enough."""
    if len(free) <= 2:
        return
    for index in range(0, len(free), 2):
        if event.tallies[free[index]].last_match == event.tallies[free[index + 1]].last_match >= 0:
            upper = index + 1 if index + 2 < len(free) else index - 1
            free[upper], free[upper + 1] = free[upper + 1], free[upper]


def _drop_unbegun(matches: list[Match]) -> None:
    for match in matches:
        # One with races is waiting for the replay that the organiser asked for.
        if match.status is MatchStatus.PENDING and not match.races:
            match.status, match.is_hidden = MatchStatus.OVER, True
