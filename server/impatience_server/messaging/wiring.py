from typing import Final

from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..net.throttle import Throttle
from .delivery import Delivery
from .inbox import empty_inboxes, forget_expired_entries
from .topics import Topics

_ENTRIES: Final = rows("SELECT at, kind, subject, body, is_read FROM inbox WHERE player_id = $1 ORDER BY id")


def wire(core: Core, throttle: Throttle) -> tuple[Delivery, Topics]:
    delivery = Delivery(core.pool, core.bus, core.clock, core.background)
    topics = Topics(core, core.pool, core.bus, throttle, core.background)
    core.every(1, delivery.poll, topics.poll)
    core.tidy(lambda: forget_expired_entries(core.pool, core.clock.now()))
    core.steps.holdings.append(Holding("inbox", {"inbox": _ENTRIES}, empty_inboxes))
    return delivery, topics
