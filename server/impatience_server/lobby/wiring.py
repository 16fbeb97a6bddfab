from collections.abc import Awaitable, Callable
from functools import partial
from typing import Final

from ..base.database import Pool
from ..base.steps import Holding, rows
from ..cluster.outages import POLL_S
from ..cluster.wiring import Core
from ..messaging.delivery import Delivery
from ..players.steps import BAN, LEAVING
from ..races.ending import ENDING
from .challenges import Challenger, forget_challenges
from .dodging import forget_old_dodges, note_dodges
from .overview import Overview
from .presence import Presence
from .queue import Queue
from .visits import forget_visits

_CHALLENGES: Final = rows("""
SELECT sender_id AS "from", recipient_id AS "to", variant, rated, created_at, race_id AS race
FROM challenges WHERE sender_id = $1 OR recipient_id = $1
""")
_HOLDINGS: Final = [
    Holding("challenges", {"challenges": _CHALLENGES}, forget_challenges),
    Holding("visits", {"last_visit": "SELECT seen_at FROM visits WHERE player_id = $1"}, forget_visits),
    Holding(
        "seeks presences bookings dodges",
        {
            "seeks": rows("SELECT variant, created_at FROM seeks WHERE player_id = $1"),
            "is_online": "SELECT count(*) > 0 FROM presences WHERE player_id = $1",
            "awaited_by": "SELECT array(SELECT tournament_id FROM bookings WHERE player_id = $1)",
            "dodged_at": "SELECT array(SELECT dodged_at FROM dodges WHERE player_id = $1)",
        },
        "They go by themselves: with the player's sockets, with their entries, or within a day.",
    ),
]


def wire(
    core: Core, delivery: Delivery, count_duels: Callable[[Pool], Awaitable[dict[str, int]]]
) -> tuple[Queue, Presence, Overview, Challenger]:
    queue, presence = Queue(core.pool, core.clock, delivery), Presence(core.pool, core.heartbeat)
    challenger = Challenger(core.pool, core.clock, delivery, core.settings.rate_limits)
    core.every(1, queue.poll)
    core.run(presence.run)
    core.every(POLL_S, presence.poll)
    core.tidy(partial(forget_old_dodges, core.pool), challenger.forget_old)
    core.steps.add(ENDING, note_dodges)
    core.steps.add(BAN, forget_challenges)
    core.steps.add(LEAVING, forget_challenges)
    core.steps.holdings += _HOLDINGS
    return queue, presence, Overview(core.readings, count_duels), challenger
