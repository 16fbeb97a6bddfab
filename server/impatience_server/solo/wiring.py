from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..players.steps import JOINING
from .results import EXPORT, forget_results, move_results


def wire(core: Core) -> None:
    core.steps.add(JOINING, move_results)
    core.steps.holdings.append(Holding("solo_games", {"solo_games": rows(EXPORT)}, forget_results))
