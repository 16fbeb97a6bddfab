"""Checking that a replay's claims follow from its seed and its moves."""

from .errors import BadReplay, EngineError, quoted
from .game import Game
from .race import SeatResult, SeatStatus, places
from .replay import Replay, ReplaySeat
from .seeds import clean_seed, commitment
from .variants import find_variant


def verify_replay(replay: Replay) -> None:
    """Raise `BadReplay` for the first claim that doesn't hold. Hints, stopping and resigning are taken on trust."""
    try:
        variant, seed = find_variant(replay.variant), clean_seed(replay.seed)
    except EngineError as error:
        raise BadReplay(str(error)) from None
    if replay.commitment.strip().lower() != commitment(variant.name, seed):
        raise BadReplay("the commitment doesn't match the variant and the seed")
    labels = [f"seat {number} ({quoted(seat.name)})" for number, seat in enumerate(replay.seats)]
    for label, seat in zip(labels, replay.seats, strict=True):
        game = Game(variant.name, seed)
        _play_through(label, seat, game, replay.time_limit_s * 1000)
        _check_figures(label, seat, game, replay.time_limit_s * 1000)
    earned = places([SeatResult(seat.status, seat.peak, seat.time_ms) for seat in replay.seats])
    for label, seat, place in zip(labels, replay.seats, earned, strict=True):
        _expect(label, "place", seat.place, None if replay.aborted else place)


def _play_through(label: str, seat: ReplaySeat, game: Game, time_limit_ms: int) -> None:
    earliest = 0
    for number, (ms, move) in enumerate(seat.moves, start=1):
        where = f"{label}, move {number} ({quoted(move)})"
        if ms < earliest:
            raise BadReplay(f"{where}: its time, {ms} ms, is before {earliest} ms")
        if ms > time_limit_ms:
            raise BadReplay(f"{where}: its time, {ms} ms, is past the time limit")
        try:
            game.play(move, ms)
        except EngineError as error:
            raise BadReplay(f"{where}: {error}") from None
        earliest = ms


def _check_figures(label: str, seat: ReplaySeat, game: Game, time_limit_ms: int) -> None:
    if seat.status in (SeatStatus.WAITING, SeatStatus.READY, SeatStatus.PLAYING):
        raise BadReplay(f"{label}: the status is {seat.status}, but a replay is of a race that has ended")
    if game.is_cleared != (seat.status is SeatStatus.CLEARED):
        outcome = "clear the table" if game.is_cleared else "leave the table not cleared"
        raise BadReplay(f"{label}: the status is {seat.status}, but the moves {outcome}")
    _expect(label, "peak", seat.peak, game.peak)
    _expect(label, "time_ms", seat.time_ms, game.peak_ms)
    _expect(label, "score", seat.score, game.score)
    _expect(label, "undos", seat.undos, game.undos)
    last_move_ms = seat.moves[-1][0] if seat.moves else 0
    if game.is_cleared:
        _expect(label, "done_ms", seat.done_ms, last_move_ms)
    elif seat.done_ms is not None and not last_move_ms <= seat.done_ms <= time_limit_ms:
        raise BadReplay(f"{label}: done_ms is {seat.done_ms}, which is not between its last move and the time limit")


def _expect(label: str, field: str, claimed: int | None, actual: int | None) -> None:
    if claimed != actual:
        raise BadReplay(f"{label}: {field} is {'null' if claimed is None else claimed}, but the moves give {actual}")
