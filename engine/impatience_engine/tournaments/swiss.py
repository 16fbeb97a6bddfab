"""The rounds of a Swiss. Pairing one may be slow, so it is asked for with a value that another process can take."""

from msgspec import Struct

from .event import Event, Format


class SwissField(Struct, frozen=True, array_like=True):
    """Those still in, by points and then by seed. `met` and `had_bye` name them by index."""

    players: tuple[str, ...]
    half_points: tuple[int, ...]
    met: tuple[tuple[int, int], ...]
    had_bye: tuple[int, ...]
    rounds_left: int  # counting the one to be paired


def pairing_wanted(event: Event) -> SwissField | None:
    """The field for `pair_swiss`, if a round is waiting to be paired."""
    if event.rules.format is not Format.SWISS or event.is_over or event.unfinished():
        return None
    rounds_left = (event.rounds or 0) - rounds_paired(event)
    withdrawn = set(event.withdrawn)
    players = [player for player in event.entrants if player not in withdrawn]
    if rounds_left <= 0 or len(players) < 2:
        return None
    players.sort(key=lambda player: -event.tallies[player].points)
    ranks: dict[str | None, int] = {player: rank for rank, player in enumerate(players)}
    pairs = [match.players for match in event.matches]
    return SwissField(
        players=tuple(players),
        half_points=tuple(round(2 * event.tallies[player].points) for player in players),
        met=tuple((ranks[first], ranks[second]) for first, second in pairs if first in ranks and second in ranks),
        had_bye=tuple(ranks[first] for first, second in pairs if first in ranks and second is None),
        rounds_left=rounds_left,
    )


def add_round(event: Event, pairs: list[tuple[str, str | None]]) -> None:
    """Begin the round that `pair_swiss` gave. With no pairs, the rounds already played are all there will be."""
    paired = rounds_paired(event)
    if not pairs:
        event.rounds = paired
    for first, second in pairs:
        event.add_match(paired + 1, first, second)


def rounds_paired(event: Event) -> int:
    return event.matches[-1].round if event.matches else 0


def cut_rounds(event: Event) -> None:
    """Plan no more rounds than those still in could play among themselves."""
    field = len(event.entrants) - len(event.withdrawn)
    all_play_all = field - 1 + field % 2 if field >= 2 else 0
    event.rounds = min(event.rounds or 0, rounds_paired(event) + all_play_all)
