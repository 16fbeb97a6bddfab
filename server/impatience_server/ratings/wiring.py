from typing import Final

from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..players.steps import BAN, JOINING, SIGN_UP, UNBAN
from ..races.ending import ENDING
from .ranked import refresh_ranked
from .results import move_best_times, note_best_times, rate_race

_EXPORT: Final = {
    "ratings": rows("SELECT variant, mu, sigma, races FROM ratings WHERE player_id = $1"),
    "best_times": rows("SELECT variant, time_ms, race_id AS race FROM best_times WHERE player_id = $1"),
    "refunds": rows("SELECT race_id AS race, points FROM refunds JOIN seats ON id = seat_id WHERE player_id = $1"),
}


def wire(core: Core) -> None:
    core.steps.add(ENDING, rate_race, note_best_times)
    core.steps.add(JOINING, move_best_times)
    for moment in (SIGN_UP, BAN, UNBAN):
        core.steps.add(moment, refresh_ranked)
    core.steps.holdings.append(Holding("ratings best_times", _EXPORT, refresh_ranked))
