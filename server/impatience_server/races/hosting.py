"""What a room's host can do before the start."""

from collections.abc import Iterable
from typing import Final

from impatience_engine import SeatStatus
from impatience_protocol.documents import Player

from ..base.errors import Code, Refusal
from .race import RaceRecord

_MAX_REMOVED: Final = 100


def require_host(race: RaceRecord, player: Player) -> None:
    if player.id not in (race.host_id, race.room.stand_in_id(race)) or not race.kind.is_room:
        raise Refusal(Code.NOT_YOUR_RACE, "only the room's host can do that")
    race.require_before_start()


def remove(race: RaceRecord, player_id: str) -> None:
    seat = race.seat_of(player_id)
    if seat is None:
        raise Refusal(Code.NOT_FOUND, "that player has no seat in this room")
    race.leave(seat)
    if player_id != race.host_id and not seat.player.level:
        race.room.removed = [*race.room.removed, player_id][-_MAX_REMOVED:]


def start_with_those_present(race: RaceRecord) -> None:
    if all(seat.player.level for seat in race.seats):
        raise Refusal(Code.NOT_READY, "nobody has taken a seat yet")
    if any(seat.status is not SeatStatus.READY for seat in race.seats):
        raise Refusal(Code.NOT_READY, "someone in the room isn't ready: wait for them, or remove them")
    race.capacity = len(race.seats)


def seat_a_bot(race: RaceRecord, level: str, house: Iterable[Player]) -> None:
    if len(race.seats) >= race.capacity or sum(bool(seat.player.level) for seat in race.seats) >= race.capacity - 1:
        raise Refusal(Code.FULL, "a bot needs a free seat, and must leave one for a player")
    race.add_seat(
        next(bot for bot in house if bot.level == level and not race.seat_of(bot.id))
    ).status = SeatStatus.READY
