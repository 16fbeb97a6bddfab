"""From a seat's moves to what a moderator is told."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Final, NamedTuple

from ..seeds import clean_seed
from ..table import Table
from ..variants import find_variant
from .arrivals import Span, arrivals
from .knowledge import Reading, read_play
from .timing import Figures, feigned_distance, inhuman_clear, inhuman_sprint, machine_rhythm

_LUCKY_UNSEEN_PLAYS: Final = 5
_PLAYS_IN_A_REAL_TRY: Final = 10


class Judgement(NamedTuple):
    flags: list[str]
    """The findings that are reason enough for a case."""
    findings: dict[str, Figures]
    """By kind: `pace`, `even`, `unseen`, `lag` and `restart`. None names a card, since the deal may still be secret."""


def judge(
    variant: str,
    seed: str,
    moves: Iterable[tuple[int, str]],
    silences: Sequence[Span] = (),
    doubts_credit: bool = False,
) -> Judgement:
    """Weigh a seat's accepted moves. `silences` are the spans of its clock in which they couldn't arrive."""
    return next(filter(None, judge_in_steps(variant, seed, moves, silences, doubts_credit)))


def judge_in_steps(
    variant: str,
    seed: str,
    moves: Iterable[tuple[int, str]],
    silences: Sequence[Span] = (),
    doubts_credit: bool = False,
) -> Iterator[Judgement | None]:
    """Yields None wherever the caller may pause, and at last the judgement."""
    reading = yield from read_play(Table.deal(find_variant(variant), clean_seed(seed)), arrivals(moves, silences))
    yield None
    played = reading.moves
    line_from = reading.last_restart.moves_before if reading.last_restart else 0
    pace = inhuman_sprint(played, silences)
    if reading.is_cleared and not pace:
        pace = inhuman_clear(played, line_from, silences)
    yield None
    even = machine_rhythm(played[line_from:]) or machine_rhythm(played)
    unseen = {"plays": len(reading.unseen_plays), "from_move": reading.unseen_plays[0]} if reading.unseen_plays else {}
    lag = feigned_distance(played, reading.new_card_plays) if doubts_credit else None
    found = {
        "pace": pace,
        "even": even,
        "unseen": unseen,
        "lag": lag,
        "restart": _clear_after_restart(reading, len(played)),
    }
    raised = {
        "pace": bool(pace),
        "even": bool(even),
        "unseen": len(reading.unseen_plays) > _LUCKY_UNSEEN_PLAYS,
        "lag": bool(lag),
        "restart": _was_scouted(reading),
    }
    yield Judgement([kind for kind in raised if raised[kind]], {kind: each for kind, each in found.items() if each})


def _clear_after_restart(reading: Reading, moves: int) -> Figures | None:
    if not (reading.is_cleared and (restart := reading.last_restart)):
        return None
    return {
        "at_move": restart.moves_before,
        "plays_before": restart.plays_before,
        "cards_seen": restart.cards_seen,
        "hidden_cards": reading.hidden_cards,
        "moves": moves - restart.moves_before,
        "wasted": reading.wasted_moves,
    }


def _was_scouted(reading: Reading) -> bool:
    """Whether the first go was only a look at every hidden card, and the second a flawless clear."""
    restart = reading.last_restart
    if not (restart and reading.is_cleared) or reading.wasted_moves:
        return False
    return 0 < reading.hidden_cards == restart.cards_seen and restart.plays_before < _PLAYS_IN_A_REAL_TRY
