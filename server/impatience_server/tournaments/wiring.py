from functools import partial
from typing import Final

from ..base.database import Connection
from ..base.steps import Holding, rows
from ..cluster.deadlines import Deadlines
from ..cluster.lineage import SETBACK
from ..cluster.wiring import Core
from ..messaging.delivery import Delivery
from ..messaging.outbox import Outbox
from ..messaging.topics import Topics
from ..players.steps import BAN, JOINING, UNBAN
from ..races.ending import ENDING
from ..races.store import Races
from .accounts import bar_entrants, leave_organised_events, readmit_entrants
from .chat.wording import compose
from .director import Director
from .documents.public import Documents
from .documents.screens import forget_shown_snapshots
from .entering.handover import name_heir, wake_finished_stages_with_heirs
from .entering.members import forget_members, pass_to_account
from .leagues.runs import withdraw_league_deals
from .organising.co_organisers import give_up_copies, stop_co_organising
from .running.results import queue_result

_ENTERED: Final = {
    "tournaments_entered": "SELECT array(SELECT tournament_id FROM entrants WHERE player_id = $1)",
    "tallies": rows("""SELECT tournament_id AS tournament, state FROM entrants
                       JOIN tournament_tallies USING (tournament_id, player_id) WHERE player_id = $1"""),
    "placings": rows("""SELECT tournament_id AS tournament, place FROM entrants
                        JOIN placings USING (tournament_id, player_id) WHERE player_id = $1"""),
}
_ORGANISED: Final = {
    "tournaments_organised": "SELECT array(SELECT id FROM tournaments WHERE organiser_id = $1)",
    "tournaments_co_organised": "SELECT array(SELECT tournament_id FROM co_organisers WHERE player_id = $1)",
}
_INVITED: Final = {
    "invitations": rows("""SELECT tournament_id AS tournament, name FROM invitations WHERE player_id = $1
                           UNION SELECT tournament_id, name FROM members WHERE player_id = $1""")
}


async def _stop_organising(connection: Connection, player_ids: list[str]) -> None:
    await leave_organised_events(connection, player_ids)
    await stop_co_organising(connection, player_ids)


def wire(core: Core, races: Races, delivery: Delivery, topics: Topics, outbox: Outbox) -> tuple[Documents, Director]:
    documents = Documents(core.pool)
    deadlines = Deadlines(core.pool, core.clock, "tournament_deadlines", "tournament_id")
    is_capped = core.settings.rate_limits
    director = Director(core.pool, core.clock, races, delivery, topics, deadlines, core.background, is_capped)
    races.on_ended = lambda race: deadlines.expect() if race.tournament_id else None
    outbox.compose_chat = partial(compose, core.pool)
    core.watch(deadlines, director.advance)
    core.tidy(director.delete_unplayed, lambda: forget_shown_snapshots(core.pool, core.clock.now()))
    core.tidy(partial(wake_finished_stages_with_heirs, core.pool))
    core.heartbeat.on_fault.append(documents.forget)
    core.steps.add(ENDING, queue_result)
    core.steps.add(SETBACK, withdraw_league_deals)
    core.steps.add(BAN, _stop_organising, bar_entrants)
    core.steps.add(JOINING, pass_to_account, name_heir)
    core.steps.add(UNBAN, give_up_copies, readmit_entrants)
    core.steps.holdings += [
        Holding("tournaments co_organisers", _ORGANISED, _stop_organising),
        Holding("entrants tournament_tallies placings", _ENTERED, bar_entrants),
        Holding("invitations members", _INVITED, forget_members),
    ]
    return documents, director
