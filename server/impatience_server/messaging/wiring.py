from typing import Final

from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..net.throttle import Throttle
from .delivery import Delivery
from .inbox import empty_inboxes, forget_expired_entries
from .outbox import Outbox
from .push import Pushes
from .topics import Topics

_ENTRIES: Final = rows("SELECT at, kind, subject, body, is_read FROM inbox WHERE player_id = $1 ORDER BY id")
_PUSHES: Final = rows("SELECT url AS endpoint, language, created_at FROM outlets WHERE player_id = $1")


def wire(core: Core, throttle: Throttle) -> tuple[Delivery, Topics, Outbox, Pushes]:
    delivery = Delivery(core.pool, core.bus, core.clock, core.background)
    topics = Topics(core, core.pool, core.bus, throttle, core.background)
    outbox = Outbox(core.pool, core.clock, core.background, core.settings.extra_hosts)
    pushes = Pushes(core.pool, core.clock, core.settings.extra_hosts)
    outbox.compose_push = pushes.compose
    core.run(outbox.run)
    core.every(1, delivery.poll, topics.poll)
    core.tidy(lambda: forget_expired_entries(core.pool, core.clock.now()), outbox.forget_expired)
    core.steps.holdings.append(Holding("inbox", {"inbox": _ENTRIES}, empty_inboxes))
    core.steps.holdings.append(Holding("outlets", {"push_subscriptions": _PUSHES}, "They go with the logins."))
    return delivery, topics, outbox, pushes
