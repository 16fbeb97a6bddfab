from functools import partial
from typing import Final

from ..base.steps import Holding, rows
from ..cluster.deadlines import Deadlines
from ..cluster.lineage import SETBACK
from ..cluster.outages import POLL_S
from ..cluster.roster import BURIAL
from ..cluster.wiring import Core
from ..net.load import Load
from ..players.steps import BAN, BLOCK
from .bulk import BulkReplays
from .ending import ENDING
from .feeds import DEAL_POLL_S, Feeds
from .journal import Journal
from .news import tell_those_done_early
from .rows import wake_races_of_nodes, wake_races_of_players
from .seat import IS_OWN_SEAT
from .setbacks import withdraw_race_seeds
from .store import Races

_PLAYED: Final = f"""
SELECT race_id AS id, variant, started_at, rated, seats.status, place, peak, time_ms, n AS moves, score, hints, undos,
       rating, '/api/races/' || race_id || '/replay' AS replay
FROM seats JOIN races ON races.id = race_id WHERE player_id = $1 AND place IS NOT NULL AND {IS_OWN_SEAT}
ORDER BY seats.id
"""


def wire(core: Core, load: Load) -> tuple[Races, Feeds, Journal, BulkReplays]:
    feeds = Feeds(core.pool, core.bus, core.heartbeat, core.background)
    deadlines = Deadlines(core.pool, core.clock, "deadlines", "race_id", is_kept_told=True)
    races, journal = Races(core, feeds, deadlines), Journal(core.reserved, core.clock, core.heartbeat, deadlines, load)
    core.run(partial(core.heartbeat.run, journal, feeds.has_racers))
    core.run(journal.run)
    core.watch(deadlines, races.advance)
    core.every(POLL_S, feeds.poll)
    core.every(DEAL_POLL_S, feeds.poll_for_deals)
    core.upkeep.append(journal.shelve)
    core.tidy(races.delete_unplayed)
    core.heartbeat.on_fault.append(feeds.forget)
    core.steps.add(ENDING, tell_those_done_early)
    core.steps.add(SETBACK, withdraw_race_seeds)
    core.steps.add(BURIAL, wake_races_of_nodes)
    core.steps.add(BAN, wake_races_of_players)
    core.steps.add(BLOCK, wake_races_of_players)
    core.steps.holdings.append(Holding("races seats", {"races": rows(_PLAYED)}, wake_races_of_players))
    return races, feeds, journal, BulkReplays(core.pool)
