from ..cluster.lineage import SETBACK
from ..cluster.outages import POLL_S
from ..cluster.wiring import Core
from .pool import count_deals, empty_pool


def wire(core: Core) -> None:
    core.steps.add(SETBACK, empty_pool)
    if core.settings.metrics_port:
        core.every(POLL_S, lambda: count_deals(core.pool))
