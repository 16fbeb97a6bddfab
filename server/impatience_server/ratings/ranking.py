"""Reading a board: its leaders and one player's place, among everyone or among those whom that player follows.

Nothing here counts a whole board. Triggers keep its size in bands of nearly equal results, in `board_bands`.
"""

from collections.abc import Sequence
from typing import Any, Final, NamedTuple, TypeAlias

import asyncpg

from ..base.database import Pool
from ..players.store import PLAYER

BOARD_SIZE: Final = 100

Row: TypeAlias = asyncpg.Record | tuple[Any, ...]
"""A place, the columns that are shown, and those of a `Player`."""


class Column(NamedTuple):
    """One that a board is ranked by."""

    name: str
    is_higher_better: bool = False

    @property
    def order(self) -> str:
        return f"{self.name} DESC" if self.is_higher_better else self.name

    @property
    def beats(self) -> str:
        return ">" if self.is_higher_better else "<"


class Own(NamedTuple):
    """A player's entry. One who isn't ranked has the place that they would have."""

    row: Row
    size: int
    """Of the board."""
    beaten: int
    """How many on the board did worse."""

    @property
    def place(self) -> int:
        return int(self.row[0])


class Ranking:
    """A table with `player_id`, `ranked`, and an index of its ranked rows by board and then in the board's order."""

    def __init__(self, table: str, key: list[str], tier: Column | None, figure: Column, edge: str, shown: str) -> None:
        """The columns in `key` name a board, which is ranked by any `tier` and then by `figure`.

        `edge` names the SQL function that gives the best figure of a figure's band. `shown` is SQL about `entry`.
        """
        self._table = table
        reader = f"${len(key) + 1}"
        on_board = " AND ".join(f"{column} = ${number}" for number, column in enumerate(key, 1))
        everyone = f"(SELECT * FROM {table} WHERE {on_board} AND ranked)"
        # OFFSET keeps the planner to a look-up for each of these few, instead of a walk down the whole board.
        followed = f"""(
            SELECT found.*
            FROM (SELECT followed_id FROM follows WHERE player_id = {reader} UNION SELECT {reader}) known,
                 LATERAL (SELECT * FROM {everyone} entry WHERE player_id = followed_id OFFSET 0) found)"""
        by = ", ".join(column.order for column in (tier, figure) if column)
        player = f"LATERAL (SELECT {PLAYER} FROM players WHERE id = player_id) player"
        self._leaders = {
            is_narrowed: f"""
                SELECT rank() OVER (ORDER BY {by}) AS place, {shown}, player.*
                FROM (SELECT * FROM {entries} entry ORDER BY {by} LIMIT {BOARD_SIZE}) entry, {player}
                ORDER BY place, player_id"""
            for is_narrowed, entries in ((False, everyone), (True, followed))
        }
        self._own = {
            is_narrowed: f"""
                SELECT size, size - ahead - equal, 1 + ahead, {shown}, player.*
                FROM (SELECT * FROM {table} WHERE {on_board} AND player_id = {reader}) entry, {player},
                     LATERAL ({counts} OFFSET 0) counts (size, ahead, equal)"""
            for is_narrowed, counts in (
                (False, _count_by_bands(everyone, f"${len(key) + 2}", tier, figure, edge)),
                (True, _count_each(followed, tier, figure)),
            )
        }
        self._followed_size = f"SELECT count(*) FROM {followed} entry"

    async def leaders(self, pool: Pool, key: list[object], followed_by: str | None) -> Sequence[Row]:
        """Equal entries share a place."""
        return await pool.fetch(self._leaders[bool(followed_by)], *key, *filter(None, [followed_by]))

    async def own(self, pool: Pool, key: list[object], player_id: str, is_narrowed: bool) -> Own | None:
        row = await pool.fetchrow(self._own[is_narrowed], *key, player_id, *([] if is_narrowed else [self._name(key)]))
        return Own(row[2:], row[0], row[1]) if row else None

    async def size(self, pool: Pool, key: list[object], followed_by: str | None) -> int:
        if followed_by:
            return int(await pool.fetchval(self._followed_size, *key, followed_by))
        return await pool.fetchval("SELECT sum(size) FROM board_bands WHERE board = $1", self._name(key)) or 0

    def _name(self, key: list[object]) -> str:
        """A board's name in `board_bands`."""
        return " ".join(map(str, [self._table, *key]))


def _count_each(entries: str, tier: Column | None, figure: Column) -> str:
    """SQL for how many entries there are, how many are ahead of `entry`, and how many are equal to it."""
    is_ahead = f"{figure.name} {figure.beats} entry.{figure.name}"
    if tier:
        is_ahead = f"{tier.name} {tier.beats} entry.{tier.name} OR {_in_own_tier(tier)} AND {is_ahead}"
    return f"""
        SELECT count(*), count(*) FILTER (WHERE {is_ahead}),
               count(*) FILTER (WHERE {_in_own_tier(tier)} AND {figure.name} = entry.{figure.name})
        FROM {entries} other"""


def _count_by_bands(entries: str, board: str, tier: Column | None, figure: Column, edge: str) -> str:
    """The same three counts, reading only the bands, and the entries from the edge of its own band down to `entry`."""
    own, own_edge = f"entry.{figure.name}", f"{edge}(entry.{figure.name})"
    is_better = f"edge {figure.beats} {own_edge}"
    if tier:
        is_better = f"tier {tier.beats} entry.{tier.name}::int OR tier = entry.{tier.name}::int AND {is_better}"
    return f"""
        SELECT bands.size, bands.ahead + near.size - near.equal, near.equal
        FROM (SELECT coalesce(sum(size), 0), coalesce(sum(size) FILTER (WHERE {is_better}), 0)
              FROM board_bands WHERE board = {board}) bands (size, ahead),
             (SELECT count(*), count(*) FILTER (WHERE {figure.name} = {own}) FROM {entries} other
              WHERE {_in_own_tier(tier)} AND {figure.name} {figure.beats}= {own}
                AND {own_edge} {figure.beats}= {figure.name}) near (size, equal)"""


def _in_own_tier(tier: Column | None) -> str:
    return f"{tier.name} = entry.{tier.name}" if tier else "true"
