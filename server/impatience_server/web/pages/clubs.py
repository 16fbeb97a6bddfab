"""The pages for organising a tournament, and for its series."""

from msgspec.structs import asdict
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_engine.tournaments import FORMATS
from impatience_protocol.tournaments import TournamentStatus

from ...players.standing import is_moderator
from ...tournaments.entering.invitations import read_roster
from ...tournaments.organising.acts import event_run_by, require_organiser
from ...tournaments.record import read_without_matches
from ...tournaments.series.recurrence import REPEATS
from ..api import node_of, path_id, recognise_reader
from ..routes.clubs import show_series
from .rendering import page

_TRAITS = {name: each.traits for name, each in FORMATS.items()}


async def organise_page(request: Request) -> Response:
    boot: dict[str, object] = {"formats": _TRAITS, "tournament": None}
    return page(request, "organise", await recognise_reader(request), boot, repeats=REPEATS, only_wording=False)


async def edit_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    tournament = await read_without_matches(node.pool, path_id(request, "tournament"))
    reader_id = me.id if me else ""
    is_organiser = reader_id in tournament.organisers
    if not await is_moderator(node.pool, reader_id):
        require_organiser(tournament, reader_id)
    boot: dict[str, object] = {
        "formats": _TRAITS,
        "tournament": asdict(tournament.terms) | {"id": tournament.id},
        "entry_code": (await read_roster(node.pool, tournament.first_stage_id)).entry_code if is_organiser else None,
    }
    only_wording = not (is_organiser and tournament.may_change_rules)
    return page(request, "organise", me, boot, repeats=REPEATS, only_wording=only_wording)


async def roster_page(request: Request) -> Response:
    node, me = node_of(request), await recognise_reader(request)
    event_id = await event_run_by(node.pool, path_id(request, "tournament"), me.id if me else "")
    tournament = await read_without_matches(node.pool, event_id)
    boot = {"id": tournament.id, "name": tournament.terms.name, "roster": await read_roster(node.pool, tournament.id)}
    takes_entries = tournament.status is TournamentStatus.OPEN or tournament.takes_late_entries(node.clock.now())
    return page(request, "roster", me, boot, takes_entries=takes_entries)


async def series_page(request: Request) -> Response:
    me = await recognise_reader(request)
    series = await show_series(node_of(request), request, me, path_id(request, "series"))
    return page(request, "series", me, {"series": series})


ROUTES = [
    Route("/tournaments/new", organise_page),
    Route("/tournament/{tournament}/edit", edit_page),
    Route("/tournament/{tournament}/roster", roster_page),
    Route("/series/{series}", series_page),
]
