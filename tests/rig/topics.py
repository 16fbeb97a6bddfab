"""Following topics, as a page does."""

from .events import updated


class Follower:
    @classmethod
    async def open(cls, wire, node, who, *labels):
        follower = cls()
        follower.socket, follower.documents = await wire.socket(node, "/ws/lobby" if who else "/ws/topics", who), {}
        await follower.follow(*labels)
        return follower

    async def follow(self, *labels):
        for label in labels:
            self.documents.pop(label, None)
            await self.socket.send("follow", topic=label)

    async def until(self, label, condition=lambda document: True):
        while not (label in self.documents and condition(self.documents[label])):
            update = await self.socket.until("update")
            if update.get("anew") or update["topic"] in self.documents:
                self.documents[update["topic"]] = updated(self.documents.get(update["topic"]), update)
        return self.documents[label]
