"""Starting an event, and doing all that follows from what has happened in it."""

from .arena import pair_arena
from .brackets import draw_bracket
from .event import MAX_FIELD, BadField, Event, Format, Match, MatchStatus, Outcome, Rules, Tally
from .results import finish, forfeit
from .round_robin import draw_round_robin
from .swiss import cut_rounds, rounds_paired


def start(rules: Rules, entrants: list[str]) -> Event:
    """A new event for these entrants, given best seed first."""
    fewest, most = 0 if rules.format is Format.ARENA else 2, MAX_FIELD[rules.format]
    if not fewest <= len(entrants) <= most:
        raise BadField(f"this format takes {fewest} to {most} entrants, not {len(entrants)}")
    if len(set(entrants)) < len(entrants):
        raise BadField("somebody is entered twice")
    event = Event(rules, list(entrants), tallies={player: Tally() for player in entrants})
    if rules.is_knock_out:
        draw_bracket(event)
    elif rules.format is Format.ROUND_ROBIN:
        draw_round_robin(event)
    elif rules.format is Format.SWISS:
        event.rounds = rules.rounds or (len(entrants) - 1).bit_length()
        cut_rounds(event)
    return event


def advance(event: Event, is_paused: bool = False) -> list[Match]:
    """Settle byes and walkovers, pair an arena, end the event, and return the matches that need a race now."""
    if event.is_over:
        return []
    _settle_walkovers(event)
    if event.rules.format is Format.ARENA and not is_paused:
        pair_arena(event)
    elif event.rules.format is Format.SWISS:
        cut_rounds(event)
    unfinished = event.unfinished()
    event.is_over = not unfinished and not _will_pair_more(event)
    return _due(unfinished)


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


def _settle_walkovers(event: Event) -> None:
    withdrawn = set(event.withdrawn)
    for match in event.unfinished():
        if match.feeders_left:
            continue
        if None in match.players:
            finish(event, match, match.opponent(None), Outcome.BYE)
            match.is_walkover = True
        elif not withdrawn.isdisjoint(match.players):
            forfeit(event, match, withdrawn)
            match.is_walkover = True


def _will_pair_more(event: Event) -> bool:
    if event.rules.format is Format.ARENA:
        return not event.is_closed
    return event.rounds is not None and rounds_paired(event) < event.rounds


def _due(unfinished: list[Match]) -> list[Match]:
    """The matches with no live race that come first for both their players."""
    due = []
    engaged: set[str | None] = set()
    for match in unfinished:
        if match.feeders_left:
            continue
        if match.live_race is None and engaged.isdisjoint(match.players):
            due.append(match)
        engaged.update(match.players)
    return due
