"""What must hold before a player gets the rival whom they have picked, from the queue or by a challenge."""

from impatience_protocol.documents import Player

from ..base.database import Connection
from ..base.errors import Code, Refusal
from .booking import busy_among


def require_rateable(player: Player, rival: Player) -> None:
    """A rated race is between two accounts, both people's or both bots'."""
    if not player.account:
        raise Refusal(Code.UNRATED_ONLY, "guests play unrated races: sign up, or ask with rated false")
    if not rival.account:
        raise Refusal(Code.UNRATED_ONLY, "that player is a guest, and guests play unrated: ask with rated false")
    if player.bot != rival.bot:
        raise Refusal(Code.UNRATED_ONLY, "a person and a bot race each other unrated: ask with rated false")


async def require_free(connection: Connection, player: Player, rival: Player) -> None:
    """The caller holds the queue's lock."""
    busy = await busy_among(connection, [player.id, rival.id])
    if player.id in busy:
        raise Refusal(Code.ALREADY_RACING, "you are in a race, or a tournament is waiting for you: finish that first")
    if busy:
        raise Refusal(Code.RIVAL_BUSY, "that player is in another race: try again when it is over")
