"""One player asks another for a race. Making and accepting a challenge take the queue's lock, as any pairing does."""

from datetime import datetime
from typing import Final

from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import DEFAULT_DEAL, Player, RaceStatus
from impatience_protocol.people import Challenge, ChallengeStatus, NewChallenge

from ..base.database import Connection, Pool, transaction
from ..base.errors import Code, Refusal
from ..base.ids import new_id, no_such, read_id
from ..base.limits import CHALLENGE_KEPT, CHALLENGE_LIFE
from ..cluster.clock import Clock
from ..messaging.delivery import Delivery
from ..messaging.inbox import Letter, send_each
from ..players.reach import require_approachable
from ..races.creation import new_race, read_variant
from ..races.kinds import Origin
from ..races.race import RaceRecord
from ..races.rows import insert_race, read_race
from .booking import LOCK
from .calls import call_players
from .challenge_list import CHALLENGE, read_challenge
from .dodging import refuse_if_dodging
from .pestering import refuse_pestering
from .queue import drop_seeks
from .terms import require_free, require_rateable

# A repeated request finds what the first one made, also if the two have crossed since.
_ON_THE_SAME_TERMS: Final = """
SELECT id FROM challenges
WHERE variant = $3 AND rated = $4 AND (sender_id, recipient_id) IN (($1, $2), ($2, $1)) AND (
    status = 'open' AND ends_at > $5
    OR crossed AND EXISTS (SELECT FROM races WHERE races.id = race_id AND status = 'waiting')
) ORDER BY created_at DESC LIMIT 1 FOR UPDATE
"""
_END: Final = """
UPDATE challenges SET status = $1, ends_at = $2 WHERE status = 'open' AND ends_at > $2 AND {which}
RETURNING recipient_id
"""
_END_ONE: Final = _END.format(which="id = $3")
_END_BETWEEN: Final = _END.format(which="sender_id = $3 AND recipient_id = $4")
_END_SENT: Final = _END.format(which="sender_id = ANY($3)")


class Challenger:
    def __init__(self, pool: Pool, clock: Clock, delivery: Delivery, is_limited: bool) -> None:
        self._pool = pool
        self._clock = clock
        self._delivery = delivery
        self._is_limited = is_limited

    async def challenge(self, sender: Player, recipient: Player, wanted: NewChallenge) -> Challenge:
        """Asking again gives the same challenge, and asking someone who has asked for the same race accepts theirs."""
        variant = read_variant(wanted.variant).name
        touched = [sender.id, recipient.id]
        async with transaction(self._pool) as connection:
            await require_approachable(connection, sender.id, recipient.id)
            if wanted.rated:
                require_rateable(sender, recipient)
                await refuse_if_dodging(connection, sender.id)
            rematch_of = await _read_rematch(connection, wanted.rematch_of, sender, recipient)
            await connection.execute(LOCK)
            now = self._clock.now()
            terms = sender.id, recipient.id, variant, wanted.rated
            if not (challenge_id := await connection.fetchval(_ON_THE_SAME_TERMS, *terms, now)):
                challenge_id = new_id()
                await connection.execute(_END_BETWEEN, ChallengeStatus.WITHDRAWN, now, sender.id, recipient.id)
                await refuse_pestering(connection, sender.id, recipient.id, now, bool(rematch_of), self._is_limited)
                await connection.execute(
                    "INSERT INTO challenges VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
                    *(challenge_id, *terms, rematch_of, now, now + CHALLENGE_LIFE),
                )
                await send_each(connection, CHALLENGE, [Letter(each, challenge_id) for each in touched])
            challenge = await read_challenge(connection, challenge_id, now)
            if challenge.recipient.id == sender.id and challenge.status is ChallengeStatus.OPEN:
                _, touched = await _make_race(connection, challenge, now, is_crossed=True)
                challenge = await read_challenge(connection, challenge_id, now)
        self._delivery.hurry(touched)
        return challenge

    async def accept(self, challenge_id: str, player: Player) -> RaceRecord:
        """Accepting again gives the same race."""
        async with transaction(self._pool) as connection:
            await connection.execute(LOCK)
            now = self._clock.now()
            challenge = await _lock_own(connection, challenge_id, "recipient_id", player, now)
            if challenge.race:
                return await read_race(connection, challenge.race)
            if challenge.status is not ChallengeStatus.OPEN:
                raise _is_over(challenge)
            await require_approachable(connection, player.id, challenge.sender.id)
            if challenge.rated:
                await refuse_if_dodging(connection, player.id)
            race, touched = await _make_race(connection, challenge, now, is_crossed=False)
        self._delivery.hurry(touched)
        return race

    async def decline(self, challenge_id: str, player: Player) -> None:
        await self._end(challenge_id, "recipient_id", player, ChallengeStatus.DECLINED)

    async def withdraw(self, challenge_id: str, player: Player) -> None:
        await self._end(challenge_id, "sender_id", player, ChallengeStatus.WITHDRAWN)

    async def end_between(self, player_id: str, blocked_id: str) -> None:
        """To the one who is blocked, this looks like any other refusal."""
        now = self._clock.now()
        await self._pool.execute(_END_BETWEEN, ChallengeStatus.DECLINED, now, blocked_id, player_id)
        await self._pool.execute(_END_BETWEEN, ChallengeStatus.WITHDRAWN, now, player_id, blocked_id)
        self._delivery.hurry([player_id, blocked_id])

    async def forget_old(self) -> None:
        await self._pool.execute("DELETE FROM challenges WHERE ends_at < $1", self._clock.now() - CHALLENGE_KEPT)

    async def _end(self, challenge_id: str, side: str, player: Player, status: ChallengeStatus) -> None:
        """One that has ended already needs nothing more, unless it ended in a race."""
        now = self._clock.now()
        async with transaction(self._pool) as connection:
            challenge = await _lock_own(connection, challenge_id, side, player, now)
            if challenge.race:
                raise _is_over(challenge)
            await connection.execute(_END_ONE, status, now, challenge_id)
        self._delivery.hurry([challenge.sender.id, challenge.recipient.id])


async def forget_challenges(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM challenges WHERE sender_id = ANY($1) OR recipient_id = ANY($1)", player_ids)


async def _lock_own(connection: Connection, challenge_id: str, side: str, player: Player, now: datetime) -> Challenge:
    locking = f"SELECT true FROM challenges WHERE id = $1 AND {side} = $2 FOR UPDATE"
    if not await connection.fetchval(locking, challenge_id, player.id):
        raise no_such("challenge of yours" if side == "sender_id" else "challenge to you", challenge_id)
    return await read_challenge(connection, challenge_id, now)


async def _read_rematch(connection: Connection, typed: str | None, *players: Player) -> str | None:
    if typed is None:
        return None
    race = await read_race(connection, read_id(typed, "race"))
    # Anyone can race a player's ghost, so only that of a decided duel stands for them.
    if not all(race.result_of(player.id) for player in players):
        raise Refusal(Code.NOT_YOUR_RACE, "a rematch is of a race that both of you were in")
    if race.status is not RaceStatus.OVER:
        raise Refusal(Code.NOT_OVER, "a rematch is of a race that is over")
    return race.id


async def _make_race(
    connection: Connection, challenge: Challenge, now: datetime, is_crossed: bool
) -> tuple[RaceRecord, list[str]]:
    """Also withdraws what else the two have asked for. Returns the race, and everyone whose challenges have changed."""
    players = [challenge.sender, challenge.recipient]
    await require_free(connection, challenge.recipient, challenge.sender)
    # A friendly race is as private as a room, but the races behind a rating are there for anyone to check.
    terms = {"rated": challenge.rated, "listed": challenge.rated, "deal": DEFAULT_DEAL}
    race = new_race(Origin.CHALLENGE, VARIANTS[challenge.variant], now, players, **terms)
    await insert_race(connection, race)
    player_ids = await call_players(connection, [race])
    await drop_seeks(connection, player_ids)
    await connection.execute(
        "UPDATE challenges SET status = 'accepted', ends_at = $2, race_id = $3, crossed = $4 WHERE id = $1",
        *(challenge.id, now, race.id, is_crossed),
    )
    let_down = await connection.fetch(_END_SENT, ChallengeStatus.WITHDRAWN, now, player_ids)
    return race, [*player_ids, *(player_id for (player_id,) in let_down)]


def _is_over(challenge: Challenge) -> Refusal:
    return Refusal(Code.CHALLENGE_OVER, f"this challenge is no longer open: its status is {challenge.status}")
