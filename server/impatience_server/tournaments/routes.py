from collections.abc import Awaitable, Callable
from typing import Final, TypeAlias

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.tournaments import Award, Pause, Seeds, Terms

from ..api import answer, as_download, caller, node_of, path_id, read_body, reader
from ..choices import read_choice
from ..ids import no_such, read_id
from ..languages import language_of
from ..limits import MAX_SEEDS_BODY_BYTES
from . import entries, organising
from .exports import COLUMNS, as_csv, rows_of
from .public import list_tournaments
from .sitting import Sitting
from .terms import settle_terms

_Act: TypeAlias = Callable[[Sitting, str], Awaitable[None]]
"""Is given the caller's id."""

_TERMS: Final[Reader[Terms]] = Reader(Terms)
_SEEDS: Final[Reader[Seeds]] = Reader(Seeds)
_AWARD: Final[Reader[Award]] = Reader(Award)
_PAUSE: Final[Reader[Pause]] = Reader(Pause)


async def create(request: Request) -> Response:
    node, organiser = node_of(request), await caller(request)
    terms = settle_terms(await read_body(request, _TERMS), node.clock.now())
    tournament_id = await node.director.create(organiser, terms, is_capped=node.throttle.is_on)
    return answer(await node.tournaments.read(tournament_id), 201)


async def list_all(request: Request) -> Response:
    me = await reader(request)
    return answer(await list_tournaments(node_of(request).pool, me.id if me else None))


async def show(request: Request) -> Response:
    return answer(await node_of(request).tournaments.read(path_id(request, "tournament")))


async def export(request: Request) -> Response:
    table, kind = request.path_params["table"], request.path_params["kind"]
    if table not in COLUMNS or kind not in ("csv", "json"):
        raise no_such("export", f"{table}.{kind}")
    usual = "semicolon" if language_of(request) == "ru" else "comma"
    separator = read_choice("separator", request.query_params.get("separator", usual), ("comma", "semicolon"))
    tournament = await node_of(request).tournaments.read(path_id(request, "tournament"))
    rows = rows_of(tournament, table)
    response = (
        answer(rows)
        if kind == "json"
        else Response(as_csv(table, rows, separator == "semicolon"), media_type="text/csv")
    )
    return as_download(response, f"impatience-{tournament.id}-{table}.{kind}")


async def _as_player(request: Request, act: _Act) -> Response:
    node, player, tournament_id = node_of(request), await caller(request), path_id(request, "tournament")
    node.throttle.admit_act(player.id)
    async with node.director.changing(tournament_id) as sitting:
        await act(sitting, player.id)
    return await show(request)


async def _as_organiser(request: Request, act: Callable[[Sitting], Awaitable[None]]) -> Response:
    async def checked(sitting: Sitting, player_id: str) -> None:
        organising.require_organiser(sitting, player_id)
        await act(sitting)

    return await _as_player(request, checked)


async def enter(request: Request) -> Response:
    return await _as_player(request, entries.enter)


async def withdraw(request: Request) -> Response:
    return await _as_player(request, entries.withdraw)


async def check_in(request: Request) -> Response:
    return await _as_player(request, entries.check_in)


async def sit_out(request: Request) -> Response:
    wanted = await read_body(request, _PAUSE)
    return await _as_player(request, lambda sitting, player_id: entries.sit_out(sitting, player_id, wanted.paused))


async def start(request: Request) -> Response:
    return await _as_organiser(request, Sitting.start)


async def cancel(request: Request) -> Response:
    return await _as_organiser(request, lambda sitting: sitting.cancel("cancelled"))


async def pause(request: Request) -> Response:
    wanted = await read_body(request, _PAUSE)
    return await _as_organiser(request, lambda sitting: organising.pause(sitting, wanted.paused))


async def remove(request: Request) -> Response:
    return await _as_organiser(request, lambda sitting: organising.remove(sitting, path_id(request, "player")))


async def seed(request: Request) -> Response:
    order = [read_id(typed, "player") for typed in (await read_body(request, _SEEDS, MAX_SEEDS_BODY_BYTES)).players]
    return await _as_organiser(request, lambda sitting: organising.seed(sitting, order))


async def award(request: Request) -> Response:
    winner = read_id((await read_body(request, _AWARD)).winner, "player")
    return await _as_organiser(
        request, lambda sitting: organising.correct(sitting, request.path_params["match"], winner)
    )


async def replay(request: Request) -> Response:
    return await _as_organiser(request, lambda sitting: organising.correct(sitting, request.path_params["match"], None))


_ONE: Final = "/api/tournaments/{tournament}"
ROUTES = [
    Route("/api/tournaments", list_all),
    Route("/api/tournaments", create, methods=["POST"]),
    Route(_ONE, show),
    Route(_ONE + "/{table}.{kind}", export),
    Route(_ONE + "/entrants", enter, methods=["POST"]),
    Route(_ONE + "/withdraw", withdraw, methods=["POST"]),
    Route(_ONE + "/check-in", check_in, methods=["POST"]),
    Route(_ONE + "/sit-out", sit_out, methods=["POST"]),
    Route(_ONE + "/start", start, methods=["POST"]),
    Route(_ONE + "/cancel", cancel, methods=["POST"]),
    Route(_ONE + "/pause", pause, methods=["POST"]),
    Route(_ONE + "/seeds", seed, methods=["PUT"]),
    Route(_ONE + "/entrants/{player}", remove, methods=["DELETE"]),
    Route(_ONE + "/matches/{match}/award", award, methods=["POST"]),
    Route(_ONE + "/matches/{match}/replay", replay, methods=["POST"]),
]
