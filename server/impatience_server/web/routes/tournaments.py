"""Routes for organising, entering and reading tournaments."""

from collections.abc import Awaitable, Callable
from typing import Final

from starlette.requests import Request

from impatience_protocol.clubs import Entry, Proposal
from impatience_protocol.documents import Player
from impatience_protocol.tournaments import Award, Pause, Seeds, Tournament, Tournaments

from ...base.choices import read_choice
from ...base.ids import no_such, read_id
from ...base.limits import MAX_SEEDS_BODY_BYTES, MAX_TERMS_BODY_BYTES
from ...node import Node
from ...players.standing import is_moderator
from ...tournaments.change import TournamentChange
from ...tournaments.documents import public
from ...tournaments.documents.exports import COLUMNS, Row, as_csv, columns_of, rows_of
from ...tournaments.entering import admission, entries
from ...tournaments.organising import acts, moderation
from ...tournaments.series import repeats
from ...tournaments.terms import clean_entry_code, settle_terms
from ..api import Reply, client_address
from ..language import language_of
from ..routing import Parameter, Routes
from ..webhooks import chat_at, tournament_for

routes = Routes("tournaments")

_FILE_KINDS: Final = ("json", "csv")
_SEPARATORS: Final = ("comma", "semicolon")


@routes.get("/api/tournaments")
async def list_tournaments(node: Node, reader: Player | None) -> Tournaments:
    """List the caller's tournaments, and the public ones: the 30 newest of each kind."""
    return await public.list_tournaments(node.pool, reader.id if reader else None)


@routes.post("/api/tournaments", statuses=(201,), max_body_bytes=MAX_TERMS_BODY_BYTES)
async def organise(node: Node, request: Request, caller: Player, body: Proposal) -> Tournament:
    """Organise a tournament."""
    terms = settle_terms(body, node.clock.now())
    chat = await chat_at(node, request, caller, body.webhook_url)
    tournament_id = await node.director.create(caller, terms, clean_entry_code(body.entry_code), chat)
    return await tournament_for(node, caller, tournament_id)


@routes.get("/api/tournaments/{tournament}")
async def show_tournament(node: Node, reader: Player | None, tournament_id: str) -> Tournament:
    """Get a tournament."""
    return await tournament_for(node, reader, tournament_id)


@routes.get(
    "/api/tournaments/{tournament}/{table}.{kind}",
    parameters={
        "table": Parameter("Which rows", {"type": "string", "enum": list(COLUMNS)}),
        "kind": Parameter("The file's format", {"type": "string", "enum": list(_FILE_KINDS)}),
        "separator": Parameter("For CSV. The default goes by language.", {"type": "string", "enum": list(_SEPARATORS)}),
    },
    other_media_type="text/csv",
)
async def export_tournament(
    node: Node, request: Request, tournament_id: str, table: str, kind: str
) -> Reply[list[Row]]:
    """Download the standings or the matches as rows."""
    if table not in COLUMNS or kind not in _FILE_KINDS:
        raise no_such("export", f"{table}.{kind}")
    usual = "semicolon" if language_of(request).decimal_comma else "comma"
    separator = read_choice("separator", request.query_params.get("separator", usual), _SEPARATORS)
    tournament = await node.tournaments.read(tournament_id)
    rows = await rows_of(tournament, table)
    filename = f"impatience-{tournament_id}-{table}.{kind}"
    if kind == "json":
        return Reply(rows).as_download(filename)
    return Reply.encoded(
        await as_csv(columns_of(tournament, table), rows, separator == "semicolon"), "text/csv; charset=utf-8"
    ).as_download(filename)


@routes.post("/api/tournaments/{tournament}/entrants", refusals=(409,))
async def enter(node: Node, request: Request, caller: Player, body: Entry, tournament_id: str) -> Tournament:
    """Enter a tournament, with its entry code or a personal one if it needs a code."""
    if body.code:
        # A guess is judged before the lock is taken, so that a hall full of entrants isn't counted as guessing.
        async with node.throttle.attempting_code(caller.id, client_address(request)):
            await admission.check_code(node.pool, tournament_id, caller.id, body)

    return await _as_player(node, caller, tournament_id, lambda change, who: admission.admit(change, who, body))


@routes.post("/api/tournaments/{tournament}/withdraw", refusals=(409,))
async def withdraw(node: Node, caller: Player, tournament_id: str) -> Tournament:
    """Withdraw from a tournament."""
    return await _as_player(node, caller, tournament_id, entries.withdraw)


@routes.post("/api/tournaments/{tournament}/check-in", refusals=(409,))
async def check_in(node: Node, caller: Player, tournament_id: str) -> Tournament:
    """Confirm that the caller will play."""
    return await _as_player(node, caller, tournament_id, entries.check_in)


@routes.post("/api/tournaments/{tournament}/sit-out", refusals=(409,))
async def sit_out(node: Node, caller: Player, body: Pause, tournament_id: str) -> Tournament:
    """Sit out of the pairing, or come back."""
    return await _as_player(
        node, caller, tournament_id, lambda change, player_id: entries.sit_out(change, player_id, body.paused)
    )


@routes.post("/api/tournaments/{tournament}/start", refusals=(409,))
async def start_tournament(node: Node, caller: Player, tournament_id: str) -> Tournament:
    """Organiser: start the tournament."""
    return await _as_organiser(node, caller, tournament_id, TournamentChange.start)


@routes.post("/api/tournaments/{tournament}/cancel", refusals=(409,))
async def cancel_tournament(node: Node, caller: Player, tournament_id: str) -> Tournament:
    """Organiser or moderator: cancel the tournament."""
    moderates = await is_moderator(node.pool, caller.id)

    async def cancel(change: TournamentChange, player_id: str) -> None:
        if moderates and player_id not in change.tournament.organisers:
            await moderation.cancel(change, player_id)
            return
        acts.require_organiser(change.tournament, player_id)
        await change.cancel("cancelled")
        await repeats.stop_repeating(change)

    return await _as_player(node, caller, tournament_id, cancel)


@routes.post("/api/tournaments/{tournament}/pause", refusals=(409,))
async def pause_tournament(node: Node, caller: Player, body: Pause, tournament_id: str) -> Tournament:
    """Organiser: pause the tournament, or resume it."""
    return await _as_organiser(node, caller, tournament_id, lambda change: acts.pause(change, body.paused))


@routes.put("/api/tournaments/{tournament}/seeds", refusals=(409,), max_body_bytes=MAX_SEEDS_BODY_BYTES)
async def seed_entrants(node: Node, caller: Player, body: Seeds, tournament_id: str) -> Tournament:
    """Organiser: seed these players first, in this order."""
    order = [read_id(typed, "player") for typed in body.players]
    return await _as_organiser(node, caller, tournament_id, lambda change: acts.seed(change, order))


@routes.delete("/api/tournaments/{tournament}/entrants/{player}", refusals=(409,))
async def remove_entrant(node: Node, caller: Player, tournament_id: str, player_id: str) -> Tournament:
    """Organiser: remove an entrant, who can't enter again."""
    return await _as_organiser(node, caller, tournament_id, lambda change: acts.remove(change, player_id))


@routes.post("/api/tournaments/{tournament}/matches/{match}/award", refusals=(409,))
async def award_match(node: Node, caller: Player, body: Award, tournament_id: str, match: str) -> Tournament:
    """Organiser: award a match to one of its players."""
    winner = read_id(body.winner, "player")
    return await _as_organiser(node, caller, tournament_id, lambda change: acts.correct(change, match, winner))


@routes.post("/api/tournaments/{tournament}/matches/{match}/replay", refusals=(409,))
async def replay_match(node: Node, caller: Player, tournament_id: str, match: str) -> Tournament:
    """Organiser: have a match played again."""
    return await _as_organiser(node, caller, tournament_id, lambda change: acts.correct(change, match, None))


async def _as_player(
    node: Node, caller: Player, tournament_id: str, act: Callable[[TournamentChange, str], Awaitable[None]]
) -> Tournament:
    """Calls `act` with the locked tournament and the caller's id, and returns the tournament as that leaves it."""
    node.throttle.admit_act(caller.id)
    async with node.director.changing(tournament_id) as change:
        await act(change, caller.id)
    return await node.tournaments.read(tournament_id)


async def _as_organiser(
    node: Node, caller: Player, tournament_id: str, act: Callable[[TournamentChange], Awaitable[None]]
) -> Tournament:
    async def checked(change: TournamentChange, player_id: str) -> None:
        acts.require_organiser(change.tournament, player_id)
        await act(change)

    return await _as_player(node, caller, tournament_id, checked)
