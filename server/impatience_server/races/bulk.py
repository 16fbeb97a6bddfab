"""Many replays as JSON Lines, made a slice at a time so that neither memory nor the racers' waits grow with them."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from typing import Final, NamedTuple

import msgspec

from ..base.database import Pool, start_answering
from ..base.errors import Code, Refusal
from ..base.slices import own_time_s
from .public import replay_of
from .race import RaceRecord
from .rows import read_moves, read_races
from .seat import IS_OWN_SEAT

_RACES_A_PAGE: Final = 50
_MOVES_A_SLICE: Final = 4000
_ENCODER: Final = msgspec.json.Encoder()


class Collection(NamedTuple):
    """Some races, in an order that never changes once they have ended."""

    owner_id: str
    holds: str
    """A query for whether race $2 is one of them."""
    page: str
    """A query for the ids that follow race $2, or for the first ones if that is null."""


def of_player(player_id: str, with_unlisted: bool) -> Collection:
    own = f"player_id = $1 AND {IS_OWN_SEAT} AND {'true' if with_unlisted else 'listed'}"
    seat = f"SELECT id FROM seats WHERE {own} AND race_id = $2"
    page = f"""SELECT race_id FROM seats WHERE {own}
               AND id > CASE WHEN $2::text IS NULL THEN 0 ELSE ({seat}) END
               AND status NOT IN ('waiting', 'ready') ORDER BY id LIMIT {_RACES_A_PAGE}"""
    return Collection(player_id, f"SELECT EXISTS ({seat})", page)


def of_tournament(tournament_id: str) -> Collection:
    own = "tournament_id = $1 AND ended_at IS NOT NULL AND started_at IS NOT NULL"
    end = f"SELECT ended_at FROM races WHERE {own} AND id = $2"
    page = f"""SELECT id FROM races WHERE {own} AND (ended_at, id) > (coalesce(({end}), '-infinity'), coalesce($2, ''))
               ORDER BY ended_at, id LIMIT {_RACES_A_PAGE}"""
    return Collection(tournament_id, f"SELECT EXISTS ({end})", page)


class BulkReplays:
    """A node's streams take turns. Together they use one connection at most, and none while waiting for a reader."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._turn = asyncio.Lock()

    async def require_member(self, races: Collection, race_id: str) -> None:
        if not await self._pool.fetchval(races.holds, races.owner_id, race_id):
            raise Refusal(Code.MALFORMED, "expected after to be the race of one of these replays")

    async def lines(self, races: Collection, after: str | None) -> AsyncIterator[bytes]:
        """Yields whole lines. A page that is all sealed gives an empty piece, so that the caller can still give up."""
        while page := await self._page(races, after):
            after = page[-1].id
            for some in _slices([race for race in page if race.is_seed_public]):
                yield await self._encode(some)

    async def _page(self, races: Collection, after: str | None) -> list[RaceRecord]:
        start_answering()
        async with self._turn:
            rows = await self._pool.fetch(races.page, races.owner_id, after)
            return await read_races(self._pool, [race_id for (race_id,) in rows])

    async def _encode(self, races: list[RaceRecord]) -> bytes:
        start_answering()
        async with self._turn:
            moves = await read_moves(self._pool, [seat for race in races for seat in race.seats])
            began = own_time_s()
            lines = _ENCODER.encode_lines([await replay_of(race, moves) for race in races])
            # Resting for as long as it worked leaves the node's time to the races.
            await asyncio.sleep(own_time_s() - began)
            return lines


def _slices(races: list[RaceRecord]) -> Iterator[list[RaceRecord]]:
    some: list[RaceRecord] = []
    moves = 0
    for race in races:
        if moves >= _MOVES_A_SLICE:
            yield some
            some, moves = [], 0
        some.append(race)
        moves += sum(seat.n for seat in race.seats)
    yield some
