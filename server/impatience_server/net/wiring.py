from ..cluster.wiring import Core
from .load import Load
from .throttle import Throttle


def wire(core: Core) -> tuple[Throttle, Load]:
    settings = core.settings
    throttle = Throttle(core.pool, settings.rate_limits, settings.proxies)
    load = Load(settings.rate_limits if settings.shed_load is None else settings.shed_load)
    core.run(load.run)
    core.tidy(throttle.forget_the_idle)
    return throttle, load
