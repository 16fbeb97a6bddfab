"""Reading a board: its leaders and one player's place, among everyone or among those whom that player follows."""

from typing import Final

import asyncpg

from ..base.database import Pool
from ..players.store import PLAYER

BOARD_SIZE: Final = 100


class Ranking:
    """A table with `player_id`, `ranked`, and an index of its ranked rows by board and then in the board's order."""

    def __init__(self, table: str, key: list[str], order: list[str], shown: str) -> None:
        """`key` has the columns that name a board, and `order` those that rank it. `shown` is SQL about `entry`."""
        reader = f"${len(key) + 1}"
        on_board = " AND ".join(f"{column} = ${number}" for number, column in enumerate(key, 1))
        everyone = f"(SELECT * FROM {table} WHERE {on_board} AND ranked)"
        # OFFSET keeps the planner to a look-up for each of these few, instead of a walk down the whole board.
        followed = f"""(
            SELECT found.*
            FROM (SELECT followed_id FROM follows WHERE player_id = {reader} UNION SELECT {reader}) known,
                 LATERAL (SELECT * FROM {everyone} entry WHERE player_id = followed_id OFFSET 0) found)"""
        by, player = ", ".join(order), f"LATERAL (SELECT {PLAYER} FROM players WHERE id = player_id) player"
        self._leaders, self._own, self._size = {}, {}, {}
        for is_narrowed, entries in ((False, everyone), (True, followed)):
            self._leaders[is_narrowed] = f"""
                SELECT rank() OVER (ORDER BY {by}) AS place, {shown}, player.*
                FROM (SELECT * FROM {entries} entry ORDER BY {by} LIMIT {BOARD_SIZE}) entry, {player}
                ORDER BY place, player_id"""
            self._own[is_narrowed] = f"""
                SELECT 1 + {_count_ahead(entries, order)} AS place, {shown}, player.*
                FROM (SELECT * FROM {table} WHERE {on_board} AND player_id = {reader}) entry, {player}"""
            self._size[is_narrowed] = f"SELECT count(*) FROM {entries} entry"

    async def leaders(self, pool: Pool, key: list[object], followed_by: str | None) -> list[asyncpg.Record]:
        """Each row has a place, the columns that are shown, and those of a `Player`. Equal entries share a place."""
        return await pool.fetch(self._leaders[bool(followed_by)], *key, *filter(None, [followed_by]))

    async def own(self, pool: Pool, key: list[object], player_id: str, is_narrowed: bool) -> asyncpg.Record | None:
        """A row like a leader's. One who isn't ranked gets the place that they would have."""
        return await pool.fetchrow(self._own[is_narrowed], *key, player_id)

    async def size(self, pool: Pool, key: list[object], followed_by: str | None) -> int:
        size: int = await pool.fetchval(self._size[bool(followed_by)], *key, *filter(None, [followed_by]))
        return size


def _count_ahead(entries: str, order: list[str]) -> str:
    """SQL that counts those ahead of `entry`, as one range of the index for each column of the order."""
    counts, level = [], ""
    for term in order:
        column, _, direction = term.partition(" ")
        is_better = f"{column} {'>' if direction == 'DESC' else '<'} entry.{column}"
        counts.append(f"(SELECT count(*) FROM {entries} other WHERE {level}{is_better})")
        level += f"{column} = entry.{column} AND "
    return " + ".join(counts)
