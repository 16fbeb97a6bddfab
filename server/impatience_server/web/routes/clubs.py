"""Routes for running a club's events: editing, co-organisers, announcements, rosters, copies, series and podiums."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec import UNSET
from msgspec.structs import replace
from starlette.requests import Request

from impatience_protocol.clubs import (
    Amendment,
    Entry,
    InvitationList,
    Invitee,
    NewAnnouncement,
    PastedRoster,
    Podiums,
    RosterGate,
    RosterPreview,
    Series,
)
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Tournament

from ...base.choices import read_choice
from ...base.limits import MAX_ROSTER_BODY_BYTES, MAX_TERMS_BODY_BYTES
from ...messaging.webhooks import set_webhook
from ...node import Node
from ...players.standing import is_moderator
from ...tournaments import announcements
from ...tournaments.change import TournamentChange
from ...tournaments.documents.exports import INVITATION_COLUMNS, as_csv, invitation_rows
from ...tournaments.entering import admission, invitations
from ...tournaments.entering.pasted_names import read_names
from ...tournaments.organising import co_organisers, editing, moderation
from ...tournaments.organising.acts import event_run_by, require_organiser
from ...tournaments.series import repeats
from ...tournaments.series.placings import podiums_of
from ...tournaments.series.seasons import read_series
from ..api import Reply, client_address, query_number
from ..language import language_of
from ..routing import Parameter, Routes
from ..webhooks import chat_at, tournament_for

routes = Routes("tournaments")


@routes.patch("/api/tournaments/{tournament}", refusals=(409,), max_body_bytes=MAX_TERMS_BODY_BYTES)
async def edit_tournament(
    node: Node, request: Request, caller: Player, body: Amendment, tournament_id: str
) -> Tournament:
    """Organiser: change the terms. After the start, only the name, the description and `webhook_url`.

    A moderator can change only the name and the description.
    """
    moderates = await is_moderator(node.pool, caller.id)
    chat = None if body.webhook_url is UNSET else await chat_at(node, request, caller, body.webhook_url)
    async with _changing(node, caller, tournament_id) as change:
        if moderates and caller.id not in change.tournament.organisers:
            await moderation.rename(change, caller.id, body)
        else:
            require_organiser(change.tournament, caller.id)
            await editing.edit(change, body)
        if body.webhook_url is not UNSET:
            require_organiser(change.tournament, caller.id)
            await set_webhook(change.connection, change.tournament.founding_id, chat)
    return await tournament_for(node, caller, tournament_id)


@routes.put("/api/tournaments/{tournament}/organisers/{player}")
async def add_co_organiser(node: Node, caller: Player, tournament_id: str, player_id: str) -> Tournament:
    """Head organiser: add a co-organiser to the event and its series."""
    player = await node.players.by_id(player_id)
    async with _changing(node, caller, tournament_id) as change:
        await co_organisers.appoint(change, caller.id, player)
    return await node.tournaments.read(tournament_id)


@routes.delete("/api/tournaments/{tournament}/organisers/{player}")
async def remove_co_organiser(node: Node, caller: Player, tournament_id: str, player_id: str) -> Tournament:
    """Head organiser: remove a co-organiser. A co-organiser can remove themselves."""
    async with _changing(node, caller, tournament_id) as change:
        await co_organisers.dismiss(change, caller.id, player_id)
    return await node.tournaments.read(tournament_id)


@routes.post("/api/tournaments/{tournament}/announcements")
async def announce(node: Node, caller: Player, body: NewAnnouncement, tournament_id: str) -> Tournament:
    """Organiser: say something to the entrants."""
    async with _changing(node, caller, tournament_id) as change:
        require_organiser(change.tournament, caller.id)
        await announcements.announce(change, body.text)
        await change.touch_event()
    return await node.tournaments.read(tournament_id)


@routes.get("/api/tournaments/{tournament}/roster", refusals=(403,))
async def show_roster(node: Node, caller: Player, tournament_id: str) -> InvitationList:
    """Organiser: get the entry code, the personal codes, and who has come."""
    return await invitations.read_roster(node.pool, await event_run_by(node.pool, tournament_id, caller.id))


@routes.get(
    "/api/tournaments/{tournament}/roster/links.csv",
    parameters={
        "separator": Parameter("The default goes by language.", {"type": "string", "enum": ["comma", "semicolon"]}),
        "scheme": Parameter("How the links begin. The default is http.", {"type": "string", "enum": ["http", "https"]}),
    },
    refusals=(403,),
    other_media_type="text/csv",
)
async def export_roster(node: Node, request: Request, caller: Player, tournament_id: str) -> Reply[None]:
    """Organiser: download each name with its personal link."""
    usual = "semicolon" if language_of(request).decimal_comma else "comma"
    separator = read_choice("separator", request.query_params.get("separator", usual), ("comma", "semicolon"))
    event_id = await event_run_by(node.pool, tournament_id, caller.id)
    invited = (await invitations.read_roster(node.pool, event_id)).invitations
    # A node behind a proxy can't tell how it was reached.
    scheme = read_choice("scheme", request.query_params.get("scheme", "http"), ("http", "https"))
    rows = invitation_rows(invited, f"{scheme}://{request.url.netloc}/tournament/{event_id}")
    content = await as_csv(INVITATION_COLUMNS, rows, separator == "semicolon")
    return Reply.encoded(content, "text/csv; charset=utf-8").as_download(f"impatience-{tournament_id}-roster.csv")


@routes.post("/api/tournaments/{tournament}/roster", refusals=(409,), max_body_bytes=MAX_ROSTER_BODY_BYTES)
async def extend_roster(node: Node, caller: Player, body: PastedRoster, tournament_id: str) -> InvitationList:
    """Organiser: add names to the roster, and give each a personal code."""
    await event_run_by(node.pool, tournament_id, caller.id)
    node.throttle.admit_act(caller.id)
    pasted = await read_names(body)
    async with node.director.changing(tournament_id) as change:
        require_organiser(change.tournament, caller.id)
        added = await invitations.extend(change, pasted)
    return replace(
        await invitations.read_roster(node.pool, tournament_id), doubled=added.doubled, skipped=added.skipped
    )


@routes.post("/api/tournaments/{tournament}/roster/preview", max_body_bytes=MAX_ROSTER_BODY_BYTES)
async def preview_roster(node: Node, caller: Player, body: PastedRoster, tournament_id: str) -> RosterPreview:
    """Organiser: see which names a text would add to the roster."""
    event_id = await event_run_by(node.pool, tournament_id, caller.id)
    node.throttle.admit_act(caller.id)
    return await invitations.preview(node.pool, event_id, await read_names(body))


@routes.delete(
    "/api/tournaments/{tournament}/invitations/{invitation}",
    parameters={"invitation": Parameter("Its id in the roster", {"type": "string"})},
)
async def remove_invitation(node: Node, caller: Player, tournament_id: str, invitation: str) -> InvitationList:
    """Organiser: take a name off the roster, and end its code."""
    async with _changing(node, caller, tournament_id) as change:
        require_organiser(change.tournament, caller.id)
        await invitations.strike(change, invitation)
    return await invitations.read_roster(node.pool, change.tournament.first_stage_id)


@routes.post(
    "/api/tournaments/{tournament}/invitations/{invitation}/renew",
    parameters={"invitation": Parameter("Its id in the roster", {"type": "string"})},
)
async def renew_invitation(node: Node, caller: Player, tournament_id: str, invitation: str) -> InvitationList:
    """Organiser: replace a name's code. The new one can also claim an account's entry in an unrated event."""
    async with _changing(node, caller, tournament_id) as change:
        require_organiser(change.tournament, caller.id)
        await invitations.renew(change, invitation)
    return await invitations.read_roster(node.pool, change.tournament.first_stage_id)


@routes.patch("/api/tournaments/{tournament}/roster")
async def close_roster(node: Node, caller: Player, body: RosterGate, tournament_id: str) -> InvitationList:
    """Organiser: let in people who aren't on the roster, or keep them out again. Its links work either way."""
    async with _changing(node, caller, tournament_id) as change:
        require_organiser(change.tournament, caller.id)
        await invitations.set_closed(change, body.is_closed)
    return await invitations.read_roster(node.pool, change.tournament.first_stage_id)


@routes.post("/api/tournaments/{tournament}/code", refusals=(403,))
async def check_code(node: Node, request: Request, reader: Player | None, body: Entry, tournament_id: str) -> Invitee:
    """Check a code without using it, and learn whose it is."""
    reader_id, address = reader.id if reader else None, client_address(request)
    async with node.throttle.attempting_code(reader_id or address, address):
        return await admission.check_code(node.pool, tournament_id, reader_id, body)


@routes.post("/api/tournaments/{tournament}/copy", statuses=(201,))
async def copy_tournament(node: Node, caller: Player, tournament_id: str) -> Tournament:
    """Organiser: run it again, as a new event in the same series. The bracket of a cut stands for its whole event."""
    async with _changing(node, caller, await event_run_by(node.pool, tournament_id, caller.id)) as change:
        require_organiser(change.tournament, caller.id)
        copy_id = await repeats.copy(change, caller.id, is_capped=node.throttle.is_on)
    return await node.tournaments.read(copy_id)


@routes.get(
    "/api/series/{series}",
    parameters={"season": Parameter("A year. The default is the last with a result.", {"type": "integer"})},
)
async def show_series(node: Node, request: Request, reader: Player | None, series_id: str) -> Series:
    """Get a series' events, and a season's table."""
    season = query_number(request, "season", 1, 9999) if request.query_params.get("season") else None
    reader_id = reader.id if reader else None
    return await read_series(node.pool, node.tournaments, series_id, reader_id, season, node.clock.now())


@routes.get("/api/players/{player}/podiums")
async def list_podiums(node: Node, reader: Player | None, player_id: str) -> Podiums:
    """List a player's latest 50 podiums. Only a private event's entrants and organisers are shown its podium."""
    player = await node.players.by_id(player_id)
    return await podiums_of(node.pool, node.tournaments, player.id, reader.id if reader else None)


@asynccontextmanager
async def _changing(node: Node, caller: Player, tournament_id: str) -> AsyncIterator[TournamentChange]:
    node.throttle.admit_act(caller.id)
    async with node.director.changing(tournament_id) as change:
        yield change
