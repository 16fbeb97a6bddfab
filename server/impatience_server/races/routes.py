from collections.abc import Callable

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import NewBot, NewGhostRace, NewRace, Player

from ..api import address, answer, as_download, caller, node_of, path_id, query_number, read_body, reader
from ..errors import Code, Refusal
from ..limits import MAX_HOUSE_BOTS_A_HOST, MAX_RACES_A_PAGE
from ..node import Node
from . import hosting
from .ghosts import new_ghost_race, recorded_seat
from .listings import history, house_bots_of, showcase
from .public import describe, replay_of, require_public_seed
from .race import RaceRecord
from .rooms import new_room, read_level
from .rows import read_moves, read_race

_NEW_RACE: Reader[NewRace] = Reader(NewRace)
_NEW_GHOST_RACE: Reader[NewGhostRace] = Reader(NewGhostRace)
_NEW_BOT: Reader[NewBot] = Reader(NewBot)
_LAST_KEY = 2**63 - 1


async def open_room(request: Request) -> Response:
    node, host = node_of(request), await caller(request)
    node.load.admit_new_race()
    wanted = await read_body(request, _NEW_RACE)
    room = new_room(wanted, host, node.clock.now(), await _house_bots(node, host, len(wanted.bots)))
    await node.races.open_room(room, is_capped=node.throttle.is_on)
    return answer(describe(room), 201)


async def _house_bots(node: Node, host: Player, wanted: int) -> list[Player]:
    if wanted and node.throttle.is_on and await house_bots_of(node.pool, host.id) + wanted > MAX_HOUSE_BOTS_A_HOST:
        raise Refusal(Code.TOO_MANY, f"your rooms can have {MAX_HOUSE_BOTS_A_HOST} bots at a time: finish or close one")
    return await node.players.house_bots() if wanted else []


async def show_race(request: Request) -> Response:
    return answer(describe(await read_race(node_of(request).pool, path_id(request, "race"))))


async def download_replay(request: Request) -> Response:
    node, payer = node_of(request), address(request)
    race = await read_race(node.pool, path_id(request, "race"))
    require_public_seed(race)
    moves = await read_moves(node.pool, race.seats)
    node.throttle.admit_work(payer)
    with node.throttle.charging(payer):
        response = answer(replay_of(race, moves))
    return as_download(response, f"impatience-{race.id}.json")


async def _as_host(request: Request, act: Callable[[RaceRecord], None]) -> Response:
    host = await caller(request)
    async with node_of(request).races.changing(path_id(request, "race")) as race:
        hosting.require_host(race, host)
        act(race)
    return answer(describe(race))


async def start_early(request: Request) -> Response:
    return await _as_host(request, hosting.start_with_those_present)


async def remove_player(request: Request) -> Response:
    return await _as_host(request, lambda race: hosting.remove(race, path_id(request, "player")))


async def add_bot(request: Request) -> Response:
    level = read_level((await read_body(request, _NEW_BOT)).level)
    house = await _house_bots(node_of(request), await caller(request), 1)
    return await _as_host(request, lambda race: hosting.seat_a_bot(race, level, house))


async def call_off(request: Request) -> Response:
    return await _as_host(request, RaceRecord.abort)


async def rematch(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    node.load.admit_new_race()
    return answer(describe(await node.races.rematch(path_id(request, "race"), player, is_capped=node.throttle.is_on)))


async def race_a_ghost(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    node.load.admit_new_race()
    wanted = await read_body(request, _NEW_GHOST_RACE)
    source = await read_race(node.pool, path_id(request, "race"))
    recorded = recorded_seat(source, wanted.seat)
    packed = (await read_moves(node.pool, [recorded]))[recorded.id]
    node.throttle.admit_work(player.id)
    with node.throttle.charging(player.id):
        race = new_ghost_race(source, recorded, packed, player, source.now)
    await node.races.open_room(race, is_capped=node.throttle.is_on)
    return answer(describe(race), 201)


async def list_races(request: Request) -> Response:
    return answer(await showcase(node_of(request).pool))


async def list_history(request: Request) -> Response:
    node, asker = node_of(request), await reader(request)
    player = await node.players.by_id(path_id(request, "player"))
    before = query_number(request, "before", _LAST_KEY, _LAST_KEY)
    limit = query_number(request, "limit", 20, MAX_RACES_A_PAGE)
    return answer(await history(node.pool, player.id, before, limit, with_unlisted=asker == player))


ROUTES = [
    Route("/api/races", list_races),
    Route("/api/players/{player}/races", list_history),
    Route("/api/races/{race}/ghost", race_a_ghost, methods=["POST"]),
    Route("/api/races", open_room, methods=["POST"]),
    Route("/api/races/{race}", show_race),
    Route("/api/races/{race}/replay", download_replay),
    Route("/api/races/{race}/start", start_early, methods=["POST"]),
    Route("/api/races/{race}/rematch", rematch, methods=["POST"]),
    Route("/api/races/{race}/bots", add_bot, methods=["POST"]),
    Route("/api/races/{race}/abort", call_off, methods=["POST"]),
    Route("/api/races/{race}/seats/{player}", remove_player, methods=["DELETE"]),
]
