"""A reader's conversation on any of the sockets under `/ws/tournament/{id}`."""

from collections.abc import Awaitable, Callable, Mapping

from ...net.conversation import Channel, Listening
from ...tournaments.news import News


class Follower(Listening):
    def __init__(
        self, news: News, channel: Channel, tournament_id: str, follow: Callable[[str, Channel], Awaitable[None]]
    ) -> None:
        super().__init__(channel)
        self._news = news
        self._tournament_id = tournament_id
        self._follow = follow

    async def open(self, headers: Mapping[str, str]) -> None:
        await self._follow(self._tournament_id, self.channel)

    async def closed(self) -> None:
        self._news.unfollow(self._tournament_id, self.channel)
