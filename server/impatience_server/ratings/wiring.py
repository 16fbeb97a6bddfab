from typing import Final

from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..players.steps import BAN, JOINING, SIGN_UP, UNBAN
from ..races.ending import ENDING
from .averages import move_best_averages
from .holds import RELEASE
from .ranked import refresh_ranked
from .results import count_result, end_race, move_best_times

_EXPORT: Final = {
    "ratings": rows("SELECT variant, mu, sigma, races FROM ratings WHERE player_id = $1"),
    "best_times": rows("SELECT variant, time_ms, race_id AS race FROM best_times WHERE player_id = $1"),
    "best_averages": rows("SELECT variant, time_ms, race_ids AS races FROM best_averages WHERE player_id = $1"),
    "refunds": rows("SELECT race_id AS race, points FROM refunds JOIN seats ON id = seat_id WHERE player_id = $1"),
}


def wire(core: Core) -> None:
    core.steps.add(ENDING, end_race)
    core.steps.add(RELEASE, count_result)
    core.steps.add(JOINING, move_best_times, move_best_averages)
    for moment in (SIGN_UP, BAN, UNBAN):
        core.steps.add(moment, refresh_ranked)
    core.steps.holdings.append(Holding("ratings best_times best_averages", _EXPORT, refresh_ranked))
