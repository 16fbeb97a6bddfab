"""Being done with a race without going back to it."""

from ..base.errors import Code, Refusal
from .race import Origin, RaceRecord


def walk_away(race: RaceRecord, player_id: str) -> None:
    """Ends the player's part in the race, whatever that is by now. Doing so twice changes nothing."""
    seat, is_maker = race.seat_of(player_id), player_id == race.host_id
    if race.status.is_final:
        return
    if not (seat or is_maker or player_id in race.invitations):
        raise Refusal(Code.NOT_YOUR_RACE, "you have no seat in this race, and no invitation to it")
    if race.started_at:
        if seat:
            race.give_up(seat)
        return
    if seat:
        race.leave(seat)
    race.note_gone(player_id)
    if is_maker and race.origin is Origin.ROOM and not race.people:
        race.abort()
