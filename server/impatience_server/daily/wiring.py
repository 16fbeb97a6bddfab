from functools import partial
from typing import Final

from ..base.steps import Holding, rows
from ..cluster.lineage import SETBACK
from ..cluster.wiring import Core
from ..players.steps import BAN, BEFORE_JOINING, JOINING, SIGN_UP, UNBAN
from ..races.ending import ENDING
from ..ratings.holds import RELEASE
from .addresses import forget_addresses
from .joining import move_attempts, second_attempts
from .results import copy_result, copy_results_of, end_attempt
from .setbacks import withdraw_daily_deals

_EXPORT: Final = {
    "daily_attempts": rows("""
        SELECT day, variant, race_id AS race, was_seen,
               array(SELECT address FROM daily_addresses WHERE race_id = attempt.race_id) AS addresses
        FROM daily_attempts attempt WHERE player_id = $1 ORDER BY day""")
}


def wire(core: Core) -> None:
    core.steps.add(SETBACK, withdraw_daily_deals)
    core.steps.add(BEFORE_JOINING, second_attempts)
    core.steps.add(JOINING, move_attempts)
    core.steps.add(ENDING, end_attempt)
    core.steps.add(RELEASE, copy_result)
    for moment in (SIGN_UP, BAN, UNBAN):
        core.steps.add(moment, copy_results_of)
    core.tidy(partial(forget_addresses, core.pool, core.clock))
    core.steps.holdings.append(Holding("daily_attempts", _EXPORT, copy_results_of))
