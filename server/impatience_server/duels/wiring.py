from typing import Final

from ..base.steps import Holding, rows
from ..cluster.deadlines import Deadlines
from ..cluster.lineage import SETBACK
from ..cluster.wiring import Core
from ..players.steps import BAN, BEFORE_JOINING, JOINING
from ..races.ending import ENDING
from ..races.store import Races
from .joining import duels_that_stay, move_duels
from .settling import Expiry, settle_duel, withdraw_runs, withdraw_runs_of

_DUELS: Final = rows("""
SELECT CASE WHEN player_id = $1 THEN run_id ELSE answer_id END AS race, variant, rated, status,
       CASE WHEN status = 'over' THEN answer_id END AS result
FROM duels WHERE $1 IN (player_id, answerer_id) ORDER BY CASE WHEN player_id = $1 THEN asked_at ELSE answered_at END
""")


def wire(core: Core, races: Races) -> None:
    core.watch(Deadlines(core.pool, core.clock, "duels", "run_id"), Expiry(core.pool, core.clock, races).expire)
    core.steps.add(SETBACK, withdraw_runs)
    core.steps.add(ENDING, settle_duel)
    core.steps.add(BAN, withdraw_runs_of)
    core.steps.add(BEFORE_JOINING, duels_that_stay)
    core.steps.add(JOINING, move_duels)
    core.steps.holdings.append(Holding("duels", {"duels": _DUELS}, withdraw_runs_of))
