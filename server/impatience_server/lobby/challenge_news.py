"""Reading challenges, and telling lobby sockets of them."""

import asyncio
from collections import defaultdict
from datetime import datetime, timedelta
from typing import Final

import msgspec
from msgspec.structs import replace

from impatience_protocol.messages import Challenged, ChallengeNews
from impatience_protocol.people import Challenge, ChallengeStatus

from ..base.background import logging_failure
from ..base.database import Connection, Pool
from ..cluster.bus import Bus
from ..cluster.clock import Clock
from ..net.conversation import Channel
from ..players.store import PLAYER
from .presence import ONLINE

_CHANNEL: Final = "challenges"
_NEWS_FOR: Final = timedelta(minutes=2)
"""A client that was between two connections when a challenge ended still hears of it."""
_BETWEEN_READS_S: Final = 0.02

_READ: Final = f"""
SELECT to_jsonb(challenges) || jsonb_build_object(
    'from', (SELECT to_jsonb(p) FROM (SELECT {PLAYER} FROM players WHERE id = sender_id) p),
    'to', (SELECT to_jsonb(p) FROM (SELECT {PLAYER} FROM players WHERE id = recipient_id) p),
    'status', CASE WHEN status = 'open' AND ends_at <= $1 THEN 'expired' ELSE status END,
    'race', race_id,
    'away', array(
        SELECT side FROM unnest(ARRAY[sender_id, recipient_id]) side
        WHERE status = 'open' AND ends_at > $1 AND NOT EXISTS (SELECT FROM {ONLINE} here WHERE player_id = side)
    )
) FROM challenges
"""
_READ_RECENT: Final = (
    f"{_READ} WHERE ends_at > $2 AND (sender_id = ANY($3) OR recipient_id = ANY($3)) ORDER BY created_at"
)
_DECODER: Final = msgspec.json.Decoder(Challenge)


async def read_challenge(connection: Connection, challenge_id: str, now: datetime) -> Challenge:
    return _DECODER.decode(await connection.fetchval(f"{_READ} WHERE id = $2", now, challenge_id))


async def recent_challenges(pool: Pool, player_ids: list[str], now: datetime) -> list[Challenge]:
    """Those from or to these players that are open or have only just ended, oldest first."""
    return [_DECODER.decode(row) for (row,) in await pool.fetch(_READ_RECENT, now, now - _NEWS_FOR, player_ids)]


class _Hearer:
    """One socket, and what it has been told."""

    def __init__(self, player_id: str, channel: Channel, now: datetime) -> None:
        self._player_id = player_id
        self._channel = channel
        self._opened_at = now
        self._is_listening = False
        self._known: dict[str, Challenge] = {}

    def listen(self) -> None:
        if not self._is_listening:
            self._is_listening = True
            self._channel.send(*map(ChallengeNews, self._known.values()))

    def update(self, challenges: list[Challenge]) -> None:
        before, self._known = self._known, {challenge.id: challenge for challenge in challenges}
        for challenge in before.values():
            if challenge.status is ChallengeStatus.OPEN and challenge.id not in self._known:
                # It went with a player who was banned or deleted.
                self._channel.send(ChallengeNews(replace(challenge, status=ChallengeStatus.WITHDRAWN, away=[])))
        for challenge in challenges:
            if challenge != (known := before.get(challenge.id)):
                self._tell(challenge, known)

    def _tell(self, challenge: Challenge, known: Challenge | None) -> None:
        is_open = challenge.status is ChallengeStatus.OPEN
        if is_open and known is None and challenge.recipient.id == self._player_id:
            self._channel.send(Challenged(challenge.id, challenge.sender, challenge.variant, challenge.rated))
        has_come_to_nothing = not (is_open or challenge.race) and (known is None or known.status != challenge.status)
        if self._is_listening or (has_come_to_nothing and datetime.fromisoformat(challenge.ends_at) > self._opened_at):
            self._channel.send(ChallengeNews(challenge))


class ChallengeTeller:
    """One reading serves all the players whose challenges may have changed, and the next waits for it."""

    def __init__(self, pool: Pool, bus: Bus, clock: Clock) -> None:
        self._pool = pool
        self._bus = bus
        self._clock = clock
        self._hearers: dict[str, dict[Channel, _Hearer]] = {}
        self._stale: set[str] = set()
        self._has_work = asyncio.Event()
        bus.subscribe(_CHANNEL, lambda ids: self._refresh(ids.decode().split() or list(self._hearers)))

    def enter(self, player_id: str, channel: Channel) -> None:
        self._hearers.setdefault(player_id, {})[channel] = _Hearer(player_id, channel, self._clock.now())
        self._refresh([player_id])

    def listen(self, player_id: str, channel: Channel) -> None:
        self._hearers[player_id][channel].listen()

    def exit(self, player_id: str, channel: Channel) -> None:
        del self._hearers[player_id][channel]
        if not self._hearers[player_id]:
            del self._hearers[player_id]

    def announce(self, player_ids: list[str]) -> None:
        """Tell these players, on every node, of a change that has just been committed."""
        self._bus.publish(_CHANNEL, " ".join(player_ids).encode())
        self._refresh(player_ids)

    async def poll(self) -> None:
        """Find what has expired, and whatever the bus has lost."""
        self._refresh(list(self._hearers))

    async def run(self) -> None:
        while await self._has_work.wait():
            self._has_work.clear()
            player_ids, self._stale = list(self._stale), set()
            with logging_failure("challenges"):
                await self._tell(player_ids)
            await asyncio.sleep(_BETWEEN_READS_S)

    def _refresh(self, player_ids: list[str]) -> None:
        self._stale |= self._hearers.keys() & player_ids
        if self._stale:
            self._has_work.set()

    async def _tell(self, player_ids: list[str]) -> None:
        by_player: defaultdict[str, list[Challenge]] = defaultdict(list)
        for challenge in await recent_challenges(self._pool, player_ids, self._clock.now()):
            by_player[challenge.sender.id].append(challenge)
            by_player[challenge.recipient.id].append(challenge)
        for player_id in player_ids:
            for hearer in self._hearers.get(player_id, {}).values():
                hearer.update(by_player.get(player_id, []))
