"""Routes for a league's matches."""

from impatience_protocol.documents import Player, Race
from impatience_protocol.tournaments import Extension, OpenMatches, Tournament

from ...node import Node
from ...races.public import describe
from ...tournaments.leagues.listings import open_matches_of
from ...tournaments.leagues.runs import ask_for_run
from ...tournaments.leagues.windows import extend
from ...tournaments.organising import acts
from ..routing import Routes

routes = Routes("tournaments")


@routes.get("/api/me/matches")
async def list_own_matches(node: Node, caller: Player) -> OpenMatches:
    """List the caller's open matches in leagues, the soonest due first."""
    return OpenMatches((await open_matches_of(node.pool, [caller.id]))[caller.id])


@routes.post("/api/tournaments/{tournament}/matches/{match}/play", statuses=(201,), refusals=(409,))
async def play_match(node: Node, caller: Player, tournament_id: str, match: str) -> Race:
    """In a league, get the caller's own race on the match's next deal.

    Be ready within 30 s. Until the deal, asking again gives the same race, and leaving costs nothing.
    """
    node.load.admit_new_race()
    node.throttle.admit_act(caller.id)
    async with node.director.changing(tournament_id, may_be_secret=True) as change:
        run = await ask_for_run(change, change.event.matches[acts.read_match(change, match)], caller)
    return describe(run, caller.id)


@routes.post("/api/tournaments/{tournament}/matches/{match}/extend", refusals=(409,))
async def extend_match(node: Node, caller: Player, body: Extension, tournament_id: str, match: str) -> Tournament:
    """Organiser: keep a league's match open until a later time."""
    node.throttle.admit_act(caller.id)
    async with node.director.changing(tournament_id) as change:
        acts.require_organiser(change.tournament, caller.id)
        match_id = acts.read_match(change, match)
        if await extend(change, change.event.matches[match_id], body.due_at):
            await acts.log_act(change, "extended", match=match_id)
    return await node.tournaments.read(tournament_id)
