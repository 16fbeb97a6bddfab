"""A spectator's conversation on `/ws/watch/{id}`."""

from collections.abc import Mapping

from ...net.conversation import Channel, Listening
from ...node import Node
from ...spectating.keys import digest_of


class Watcher(Listening):
    def __init__(self, node: Node, channel: Channel, race_id: str, key: str | None) -> None:
        super().__init__(channel)
        self._node = node
        self._race_id = race_id
        self._key_digest = None if key is None else digest_of(key)
        self._has_key = key is not None
        self._has_entered = False

    async def open(self, headers: Mapping[str, str]) -> None:
        if self._key_digest:
            # A resting node has yet to notice if the database has just been put back, with a key that was revoked.
            await self._node.heartbeat.require_commits()
            await self._node.key_holders.admit(self.channel, self._key_digest, self._race_id)
        broadcast = await self._node.broadcasts.enter(self._race_id, self._has_key, self.channel.address)
        self._has_entered = True
        await broadcast.admit(self.channel)

    async def closed(self) -> None:
        self._node.key_holders.release(self.channel)
        if self._has_entered:
            self._node.broadcasts.exit(self._race_id, self._has_key, self.channel)
