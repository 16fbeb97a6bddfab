"""Being done with a race without going back to it."""

from ..base.errors import Code, Refusal
from .race import RaceRecord


def walk_away(race: RaceRecord, player_id: str) -> None:
    """Ends the player's part in the race, whatever that is by now. Doing so twice changes nothing."""
    seat, is_maker = race.seat_of(player_id), player_id == race.host_id
    if race.status.is_final:
        return
    if not (seat or is_maker or player_id in race.room.invitations):
        raise Refusal(Code.NOT_YOUR_RACE, "you have no seat in this race, and no invitation to it")
    if race.started_at:
        if seat:
            race.give_up(seat)
        return
    if seat:
        race.leave(seat)
    race.room.note_gone(race, player_id)
    if is_maker and race.kind.is_room and not race.people:
        race.abort()
