"""What the world may know of a race. Every document that leaves the server is made here."""

from typing import Final

import msgspec
from msgspec.structs import replace

from impatience_engine import Replay, ReplaySeat, SeatStatus
from impatience_engine.packing import unpack_moves
from impatience_engine.race import done_at
from impatience_engine.seeds import commitment
from impatience_protocol.documents import Player, Race, RaceStatus, Seat
from impatience_protocol.messages import Progress

from ..base.errors import Code, Refusal
from ..base.slices import paced_list
from ..deals.pool import FAIR
from .race import RaceRecord
from .seat import SeatRecord

_NAMELESS: Final = Player("", "", bot=False)


def describe(race: RaceRecord, reader_id: str | None = None) -> Race:
    """The reader matters only for a duel's waiting run, whose figures are its player's alone."""
    is_called = race.status is RaceStatus.WAITING and (race.kind.is_match or race.kind.is_played_apart)
    is_hidden = race.hides_figures_from(reader_id)
    # Whoever knew anything of a duel's deal in advance could leave, and ask for another.
    grade = None if is_hidden or _is_blind(race) else race.grade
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
        winnable=True if grade else None,
        grade="easy" if grade == FAIR else grade,
        fair=grade == FAIR,
        awaits_deal=race.wants_deal,
        counts_for_average=race.counts_for_average,
        seats=[_hidden_seat(race, seat) if is_hidden else _describe_seat(race, seat) for seat in race.seats],
        capacity=race.capacity,
        countdown_s=race.countdown_s,
        origin=race.origin,
        tournament=race.tournament_id,
        absent=race.absent,
        host=race.host_id,
        stand_in=race.room.stand_in_id(race),
        host_kept_until=msgspec.to_builtins(race.room.host_kept_until(race)),
        invited={who: each.status for who, each in race.room.invitations.items() if not race.seat_of(who)},
        heat=race.heat and replace(race.heat, is_sealed=race.seal is not None),
        started_at=msgspec.to_builtins(race.started_at),
        ready_by=msgspec.to_builtins(race.ready_by) if is_called and not race.lacks_only_its_deal else None,
        tournament_name=race.tournament_name,
        billing=race.billing,
    )


def _is_blind(race: RaceRecord) -> bool:
    return race.kind.is_played_apart and race.started_at is None


def _hidden_seat(race: RaceRecord, seat: SeatRecord) -> Seat:
    status = SeatStatus.WAITING if race.ended_at else SeatStatus.PLAYING
    return Seat(player=seat.player, status=status, foundation=0, peak=0)


def clock_of(race: RaceRecord, now_ms: int, reader_id: str | None = None) -> int:
    """The race's clock: negative in the countdown, and stopped at the end."""
    if race.started_at is None:
        return min(now_ms - int(race.waits_until.timestamp() * 1000), -1) if race.status is RaceStatus.COUNTDOWN else 0
    if race.ended_at:
        return 0 if race.hides_figures_from(reader_id) else max(done_at(seat) or 0 for seat in race.seats)
    return max(now_ms - int(race.started_at.timestamp() * 1000), 0)


def progress_of(race: RaceRecord, number: int) -> Progress:
    """For rivals and spectators."""
    seat = race.seats[number]
    if race.hides_figures_from(None):
        return Progress(number, 0, 0, _hidden_seat(race, seat).status, 0, 0, None)
    return Progress(number, seat.foundation, seat.peak, seat.status, seat.percent or 0, seat.credit_ms, seat.done_ms)


def _describe_seat(race: RaceRecord, seat: SeatRecord) -> Seat:
    is_over = race.status is RaceStatus.OVER
    return Seat(
        player=_NAMELESS if seat.ghost and _is_blind(race) else seat.player,
        status=seat.status,
        foundation=seat.foundation,
        peak=seat.peak,
        percent=seat.percent or 0,
        credit_ms=seat.credit_ms,
        done_ms=seat.done_ms,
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
    when = race.seal.ending if race.seal else "the race is over"
    wait_s = (race.sealed_until - race.now).total_seconds() if race.sealed_until else None
    raise Refusal(Code.NO_REPLAY, f"that would give the deal away, so it opens when {when}", retry_after_s=wait_s)


async def replay_of(race: RaceRecord, packed: dict[int, bytes]) -> Replay:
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
                credit_ms=seat.credit_ms,
                moves=await paced_list(unpack_moves(packed[seat.id])),
            )
            for seat in race.seats
        ],
    )
