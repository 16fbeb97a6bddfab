from typing import Final

from ..base.steps import Holding, rows
from ..cluster.lineage import SETBACK
from ..cluster.outages import POLL_S
from ..cluster.wiring import Core
from ..net.throttle import Throttle
from ..players.steps import BAN
from ..races.feeds import Feeds
from ..races.store import SEATING
from .broadcasts import Broadcasts
from .key_holders import KeyHolders
from .keys import refuse_seat_to_key_maker, revoke_keys_made_by
from .setbacks import withdraw_keys

_EXPORT: Final = {
    "keys": rows(
        "SELECT id, race_id AS race, tournament_id AS tournament, created_at FROM watch_keys WHERE maker_id = $1"
    ),
    "commentated": rows("SELECT race_id AS race, tournament_id AS tournament FROM key_makers WHERE player_id = $1"),
}


def wire(core: Core, feeds: Feeds, throttle: Throttle) -> tuple[Broadcasts, KeyHolders]:
    broadcasts = Broadcasts(core.pool, feeds, core.clock, core.heartbeat, throttle, core.background)
    key_holders = KeyHolders(core.pool, core.bus, core.background)
    core.every(POLL_S, broadcasts.count, key_holders.close_revoked)
    core.steps.add(SETBACK, withdraw_keys)
    core.steps.add(SEATING, refuse_seat_to_key_maker)
    core.steps.add(BAN, revoke_keys_made_by)
    core.steps.holdings.append(Holding("watch_keys key_makers", _EXPORT, revoke_keys_made_by))
    return broadcasts, key_holders
