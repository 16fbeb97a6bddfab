"""The sockets on this node that were opened with a key."""

from typing import Final

from ..base.background import Background, logging_failure
from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..cluster.bus import Bus
from ..net.conversation import Channel
from .keys import opens, still_valid

_CHANNEL: Final = "keys"


class KeyHolders:
    def __init__(self, pool: Pool, bus: Bus, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._digests: dict[Channel, bytes] = {}
        bus.subscribe(_CHANNEL, lambda _: background.start(self._on_announcement()))

    async def admit(self, channel: Channel, digest: bytes, race_id: str) -> None:
        """Until `release` is called, revoking the key closes the socket."""
        # It is noted first, so that a revocation during the check isn't missed.
        self._digests[channel] = digest
        if not await opens(self._pool, digest, race_id):
            raise _wrong_key()

    def release(self, channel: Channel) -> None:
        self._digests.pop(channel, None)

    async def announce_revocation(self) -> None:
        self._bus.publish(_CHANNEL)
        await self.close_revoked()

    async def close_revoked(self) -> None:
        if held := dict(self._digests):
            valid = await still_valid(self._pool, set(held.values()))
            for channel, digest in held.items():
                if digest not in valid:
                    channel.close(_wrong_key())

    async def _on_announcement(self) -> None:
        with logging_failure("keys"):
            await self.close_revoked()


def _wrong_key() -> Refusal:
    return Refusal(Code.WRONG_KEY, "that key doesn't open this race, or has been revoked: ask for a new one")
