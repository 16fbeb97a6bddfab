"""Races against a recorded seat."""

from datetime import datetime
from itertools import islice
from typing import Final

from impatience_engine import Game, SeatStatus
from impatience_engine.moves import parse_move
from impatience_engine.packing import pack_move, unpack_moves
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player, RaceStatus

from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..base.slices import paced
from .creation import new_race
from .kinds import Origin
from .race import RaceRecord
from .rows import read_race
from .seat import Ghost, GhostStep, SeatRecord

# Earlier releases made ghosts of ghosts, so there can be a chain of them.
_ORIGINAL: Final = """
WITH RECURSIVE chain AS (
    SELECT id, race_id, ghost FROM seats WHERE id = $1
    UNION SELECT seats.id, seats.race_id, seats.ghost
    FROM chain JOIN seats ON seats.id = (chain.ghost->>'seat_id')::bigint
)
SELECT id, race_id FROM chain WHERE ghost IS NULL
"""


def recorded_seat(race: RaceRecord, number: int | None) -> SeatRecord:
    """Returns the seat with this number, or the winner's if it is None. Refuses a race that can't be a ghost yet."""
    if not race.is_seed_public or race.status is not RaceStatus.OVER:
        raise Refusal(Code.NO_REPLAY, "a ghost needs a finished race whose seed is public")
    if number is None:
        return min(race.seats, key=lambda seat: seat.place or 0)
    if number >= len(race.seats):
        raise Refusal(
            Code.NOT_FOUND, f"this race's seats are numbered from 0 to {len(race.seats) - 1}", limit=len(race.seats) - 1
        )
    return race.seats[number]


async def whole_game_of(pool: Pool, seat: SeatRecord) -> SeatRecord:
    """Returns the seat that a ghost is a recording of, or else this one. A ghost's moves stop with its race."""
    if seat.ghost is None or (row := await pool.fetchrow(_ORIGINAL, seat.ghost.seat_id)) is None:
        return seat
    return next(each for each in (await read_race(pool, row["race_id"])).seats if each.id == row["id"])


async def new_ghost_race(
    source: RaceRecord, recorded: SeatRecord, packed: bytes, player: Player, now: datetime
) -> RaceRecord:
    deal = {"seed": source.seed, "custom_seed": True, "grade": source.grade, "time_limit_s": source.time_limit_s}
    race = new_race(Origin.GHOST, VARIANTS[source.variant], now, [player], host_id=player.id, capacity=2, **deal)
    # A ghost that resigned would end the race, and so cut its rival's game short.
    status = SeatStatus.CLEARED if recorded.status is SeatStatus.CLEARED else SeatStatus.STOPPED
    steps = await ghost_steps(source, packed)
    race.add_ghost(recorded.player, Ghost(recorded.id, status, recorded.done_ms or 0, steps))
    return race


async def ghost_steps(source: RaceRecord, packed: bytes) -> list[GhostStep]:
    game, steps = Game(source.variant, source.seed), []
    async for ms, move in paced(unpack_moves(packed)):
        game.play(move)
        steps.append(GhostStep(ms, game.foundation, game.percent))
    return steps


async def score_ghost(race: RaceRecord, seat: SeatRecord, recording: bytes) -> bytes:
    """Sets a ghost's score and undos from the moves that it had made by the end, and returns those moves packed."""
    assert seat.ghost
    game, packed, last_ms = Game(race.variant, race.seed), bytearray(), 0
    async for ms, move in paced(islice(unpack_moves(recording), seat.n)):
        game.play(move, ms)
        packed += pack_move(parse_move(move), ms - last_ms)
        last_ms = ms
    seat.score, seat.undos, seat.ghost.steps = game.score, game.undos, []
    return bytes(packed)
