"""What the world may know of a race. Every document that leaves the server is made here."""

import msgspec

from impatience_engine import Replay, ReplaySeat
from impatience_engine.packing import unpack_moves
from impatience_engine.seeds import commitment
from impatience_protocol.documents import Race, RaceStatus, Seat

from ..errors import Code, Refusal
from .race import RaceRecord
from .seat import SeatRecord


def describe(race: RaceRecord) -> Race:
    return Race(
        id=race.id,
        variant=race.variant,
        status=race.status,
        rated=race.rated,
        custom_seed=race.custom_seed,
        time_limit_s=race.time_limit_s,
        spectate=race.spectate,
        delay_s=race.delay_s,
        commitment=commitment(race.variant, race.seed) if race.started_at else None,
        seed=race.seed if race.is_seed_public else None,
        winnable=True if race.grade else None,
        grade=race.grade,
        seats=[_describe_seat(seat, race.status is RaceStatus.OVER) for seat in race.seats],
        capacity=race.capacity,
        countdown_s=race.countdown_s,
        origin=race.origin,
        tournament=race.tournament_id,
        absent=race.absent,
        host=race.host_id,
        started_at=msgspec.to_builtins(race.started_at),
    )


def clock_of(race: RaceRecord, now_ms: int) -> int:
    """The race's clock: negative in the countdown, and stopped at the end."""
    if race.started_at is None:
        return min(now_ms - int(race.waits_until.timestamp() * 1000), -1) if race.status is RaceStatus.COUNTDOWN else 0
    if race.ended_at:
        return max(seat.done_ms or 0 for seat in race.seats)
    return max(now_ms - int(race.started_at.timestamp() * 1000), 0)


def _describe_seat(seat: SeatRecord, is_over: bool) -> Seat:
    return Seat(
        player=seat.player,
        status=seat.status,
        foundation=seat.foundation,
        peak=seat.peak,
        ghost=seat.ghost is not None,
        away=seat.away_since is not None,
        place=seat.place,
        time_ms=seat.time_ms if is_over else None,
        moves=seat.n if is_over else None,
        score=seat.score if is_over else None,
        hints=seat.hints if is_over else None,
        undos=seat.undos if is_over else None,
        rating=seat.rating,
        rating_change=seat.rating_change,
    )


def require_public_seed(race: RaceRecord) -> None:
    if race.is_seed_public:
        return
    if race.status.is_final and race.started_at is None:
        raise Refusal(Code.NO_REPLAY, "this race was called off before the deal, so it has no replay")
    when = "its UTC day is over" if race.sealed_until else "the race is over"
    raise Refusal(Code.NO_REPLAY, f"that would give the deal away, so it opens when {when}")


def replay_of(race: RaceRecord, packed: dict[int, bytes]) -> Replay:
    require_public_seed(race)
    assert race.started_at
    return Replay(
        race=race.id,
        started_at=race.started_at,
        variant=race.variant,
        seed=race.seed,
        commitment=commitment(race.variant, race.seed),
        time_limit_s=race.time_limit_s,
        aborted=race.status is RaceStatus.ABORTED,
        seats=[
            ReplaySeat(
                player=seat.player.id,
                name=seat.player.name,
                ghost=seat.ghost is not None,
                status=seat.status,
                done_ms=seat.done_ms,
                place=seat.place,
                peak=seat.peak,
                time_ms=seat.time_ms,
                score=seat.score,
                hints=seat.hints,
                undos=seat.undos,
                moves=list(unpack_moves(packed[seat.id])),
            )
            for seat in race.seats
        ],
    )
