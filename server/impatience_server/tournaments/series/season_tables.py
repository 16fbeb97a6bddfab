"""A season's table. Adding it up takes every place in every event, so a node keeps it until one of them changes."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Final, NamedTuple, TypeVar

from impatience_protocol.clubs import SeasonRow
from impatience_protocol.documents import Player

from ...base.database import Pool
from ...base.shelf import Shelf
from ...base.slices import paced
from ...players.store import PLAYER
from .people import ENTRIES, NAMES, by_member

Rank = TypeVar("Rank", int, tuple[int, int])

_KEPT: Final = 32
# An event that isn't over gives no places, and so only its members count, however often it changes.
_STAMP: Final = f"""
SELECT id, CASE WHEN status = 'over' THEN concat(version, ' ', placed_version) END,
       CASE WHEN status <> 'over' THEN (
           SELECT sum(hashtextextended(members::text, 0)) FROM {ENTRIES} AND tournament_id = tournaments.id) END
FROM tournaments WHERE id = ANY($1) ORDER BY id
"""
_PLACINGS: Final = """
SELECT tournament_id, string_agg(player_id, ' '), array_agg(place) FROM placings
WHERE tournament_id = ANY($1) GROUP BY tournament_id
"""


class Counted(NamedTuple):
    """An event that counts for the season."""

    id: str
    bracket_id: str | None


class SeasonTable(NamedTuple):
    rows: list[SeasonRow]
    winners: dict[str, list[str]]
    """By event."""
    players: dict[str, Player]


@dataclass
class _Kept:
    stamp: object = None
    player_ids: list[str] = field(default_factory=list)
    """Everyone with a place or a name, even if banned."""
    standing: object = None
    rows: list[SeasonRow] = field(default_factory=list)
    winners: dict[str, list[str]] = field(default_factory=dict)


class SeasonTables:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._kept = Shelf(_Kept, size=_KEPT)

    def forget(self) -> None:
        self._kept.clear()

    async def read(self, counted: list[Counted], event_ids: list[str]) -> SeasonTable:
        """The placings must be up to date. The members' names are taken from all of `event_ids`."""
        stage_ids = [stage_id for event in counted for stage_id in event if stage_id]
        stamp = await self._pool.fetch(_STAMP, [*stage_ids, *event_ids])
        async with self._kept.borrow(repr((counted, event_ids))) as kept:
            players = await self._read_unbanned(kept.player_ids) if stamp == kept.stamp else {}
            if (stamp, _standing(players)) != (kept.stamp, kept.standing):
                kept.stamp = None
                players = await self._add_up(kept, counted, stage_ids, event_ids)
                kept.stamp, kept.standing = stamp, _standing(players)
            return SeasonTable(kept.rows, kept.winners, {row.player: players[row.player] for row in kept.rows})

    async def _add_up(
        self, kept: _Kept, counted: list[Counted], stage_ids: list[str], event_ids: list[str]
    ) -> dict[str, Player]:
        """Returns the players that it went by."""
        placed: defaultdict[str | None, dict[str, int]] = defaultdict(dict)
        async for stage_id, player_ids, places in paced(await self._pool.fetch(_PLACINGS, stage_ids)):
            placed[stage_id] = dict(zip(player_ids.split(), places, strict=True))
        names = await self._pool.fetch(NAMES, event_ids)
        kept.player_ids = list({row[0] for row in names}.union(*placed.values()))
        players = await self._read_unbanned(kept.player_ids)
        results = {
            event.id: _final_places(placed[event.id], placed[event.bracket_id], players)
            async for event in paced(counted)
        }
        accounts = {player_id for player_id, player in players.items() if player.account}
        results = await by_member(results, [row for row in names if row[0] in players], accounts)
        kept.rows = await _rows(list(results.values()))
        kept.winners = {each: [player for player, place in results[each].items() if place == 1] for each in results}
        return players

    async def _read_unbanned(self, player_ids: list[str]) -> dict[str, Player]:
        rows = await self._pool.fetch(f"SELECT {PLAYER} FROM players WHERE id = ANY($1) AND NOT banned", player_ids)
        return {row[0]: Player(*row) for row in rows}


def _standing(players: dict[str, Player]) -> object:
    """All that a table depends on, of its players. A ban, a sign-up or a deletion changes it at once."""
    return {player_id: (player.account, player.is_deleted) for player_id, player in players.items()}


def _final_places(first: dict[str, int], bracket: dict[str, int], players: dict[str, Player]) -> dict[str, int]:
    """Those who played in the bracket of an event's cut come first, in the bracket's order."""
    below = max(bracket.values(), default=0)
    ranks = {player: below + place for player, place in first.items()} | bracket
    return _places({player: rank for player, rank in ranks.items() if player in players})


async def _rows(results: list[dict[str, int]]) -> list[SeasonRow]:
    """An event gives a point for playing, and one for each player placed below. Events won break ties."""
    points: defaultdict[str, int] = defaultdict(int)
    played: Counter[str] = Counter()
    wins: Counter[str] = Counter()
    async for places in paced(results):
        ordered = sorted(places.values())
        for player, place in places.items():
            points[player] += 1 + len(ordered) - bisect_right(ordered, place)
        played.update(places.keys())
        wins.update(player for player, place in places.items() if place == 1)
    places = _places({player: (-points[player], -wins[player]) for player in sorted(points)})
    return [SeasonRow(player, place, points[player], played[player], wins[player]) for player, place in places.items()]


def _places(ranks: dict[str, Rank]) -> dict[str, int]:
    """The lowest rank comes first, and equals share a place."""
    ordered = sorted(ranks.values())
    return {player: bisect_left(ordered, ranks[player]) + 1 for player in sorted(ranks, key=ranks.__getitem__)}
