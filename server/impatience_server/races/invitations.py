"""What a rematch's room knows of a player whom it is waiting for."""

from collections.abc import Container

from msgspec import Struct

from impatience_protocol.documents import InvitationStatus


class Invitation(Struct):
    listeners: dict[str, int] = {}
    """The player's open connections that have had the offer, by node. A reload's news comes in any order."""
    is_declined: bool = False

    def count_listener(self, node_id: str, change: int) -> None:
        self.listeners[node_id] = self.listeners.get(node_id, 0) + change

    def keep_listeners_on(self, living_nodes: Container[str]) -> None:
        """A node that has died can't say that its connections have closed."""
        self.listeners = {node: count for node, count in self.listeners.items() if count and node in living_nodes}

    @property
    def status(self) -> InvitationStatus:
        if self.is_declined:
            return InvitationStatus.DECLINED
        return InvitationStatus.ASKED if any(count > 0 for count in self.listeners.values()) else InvitationStatus.AWAY
