from typing import Final

from ..base.steps import Holding, rows
from ..cluster.lineage import SETBACK
from ..cluster.wiring import Core
from ..players.steps import BEFORE_JOINING, JOINING
from .joining import move_attempts, second_attempts
from .setbacks import withdraw_daily_deals

_ATTEMPTS: Final = rows("SELECT day, variant, race_id AS race FROM daily_attempts WHERE player_id = $1 ORDER BY day")


def wire(core: Core) -> None:
    core.steps.add(SETBACK, withdraw_daily_deals)
    core.steps.add(BEFORE_JOINING, second_attempts)
    core.steps.add(JOINING, move_attempts)
    core.steps.holdings.append(Holding("daily_attempts", {"daily_attempts": _ATTEMPTS}, "They stay with their races."))
