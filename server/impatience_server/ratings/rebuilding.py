"""Working out every rating again from the races and refunds, while rated races go on ending."""

from collections import defaultdict, deque
from typing import Final

from ..base.database import Connection
from ..races.rows import save_ratings_on_seats
from .keeping import apply_result, store_skills
from .model import Skill
from .refunds import Refund, read_refunds

_LOCK: Final = "LOCK ratings IN EXCLUSIVE MODE"
_FEW_TURNS: Final = 1000
_RATED_RACES: Final = """
SELECT rating_order, variant, array_agg(player_id ORDER BY seats.id), array_agg(place ORDER BY seats.id),
       array_agg((seats.id, rating, rating_change) ORDER BY seats.id)
FROM races JOIN seats ON race_id = races.id WHERE rating_order > $1 AND rating_order <= $2
GROUP BY races.id ORDER BY rating_order
"""


class _Rebuild:
    def __init__(self, connection: Connection) -> None:
        self.skills: defaultdict[str, dict[str, Skill]] = defaultdict(dict)
        """By variant and player."""
        self.races = self.turn = 0
        self._connection = connection

    async def work_until(self, last_turn: int) -> None:
        refunds = deque(await read_refunds(self._connection, self.turn, last_turn))
        races, corrected = await self._connection.fetch(_RATED_RACES, self.turn, last_turn), []
        for turn, variant, player_ids, places, seats in races:
            while refunds and refunds[0].rating_order < turn:
                self._give_back(refunds.popleft())
            changes = apply_result(self.skills[variant], player_ids, places)
            corrected += [(seat[0], *new) for seat, new in zip(seats, changes, strict=True) if seat[1:] != new]
        for refund in refunds:
            self._give_back(refund)
        await save_ratings_on_seats(self._connection, corrected)
        self.races, self.turn = self.races + len(races), last_turn

    def _give_back(self, refund: Refund) -> None:
        skill = self.skills[refund.variant][refund.player_id]
        self.skills[refund.variant][refund.player_id] = skill._replace(mu=skill.mu + refund.points)


async def rebuild_ratings(connection: Connection) -> int:
    """Runs in a transaction, and returns the number of races. The ratings are locked only for the last few."""
    rebuild = _Rebuild(connection)
    while (last_turn := await _last_turn(connection)) - rebuild.turn > _FEW_TURNS:
        await rebuild.work_until(last_turn)
    await connection.execute(_LOCK)
    await rebuild.work_until(await _last_turn(connection))

    rows = await connection.fetch("SELECT variant, player_id, mu, sigma, races, provisional FROM ratings")
    stored = {(row[0], row[1]): tuple(row[2:]) for row in rows}
    for variant, skills in rebuild.skills.items():
        wrong = {
            player_id: skill
            for player_id, skill in skills.items()
            if stored.pop((variant, player_id), None) != (*skill, skill.is_provisional)
        }
        await store_skills(connection, variant, wrong)
    await connection.executemany("DELETE FROM ratings WHERE variant = $1 AND player_id = $2", stored)
    return rebuild.races


async def _last_turn(connection: Connection) -> int:
    """Turns are drawn under the ratings' locks, so while the table is held, all that were drawn are committed."""
    await connection.execute(f"SAVEPOINT glance; {_LOCK}")
    turn: int = await connection.fetchval("SELECT last_value FROM rating_order WHERE is_called") or 0
    await connection.execute("ROLLBACK TO glance")
    return turn
