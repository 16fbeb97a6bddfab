"""A reader's conversation on `/ws/tournament/{id}`."""

from collections.abc import Mapping

from ..conversation import Line, Listening
from .news import News


class Follower(Listening):
    def __init__(self, news: News, line: Line, tournament_id: str) -> None:
        super().__init__(line)
        self._news = news
        self._tournament_id = tournament_id

    async def open(self, headers: Mapping[str, str]) -> None:
        await self._news.follow(self._tournament_id, self.line)

    async def closed(self) -> None:
        self._news.unfollow(self._tournament_id, self.line)
