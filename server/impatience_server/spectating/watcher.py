"""A spectator's conversation on `/ws/watch/{id}`."""

from collections.abc import Mapping

from ..conversation import Line, Listening
from ..node import Node


class Watcher(Listening):
    def __init__(self, node: Node, line: Line, race_id: str) -> None:
        super().__init__(line)
        self._node = node
        self._race_id = race_id
        self._has_entered = False

    async def open(self, headers: Mapping[str, str]) -> None:
        broadcast = await self._node.broadcasts.enter(self._race_id, self.line.address)
        self._has_entered = True
        await broadcast.admit(self.line)

    async def closed(self) -> None:
        if self._has_entered:
            self._node.broadcasts.exit(self._race_id, self.line)
