from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import NewRace

from ..api import answer, caller, node_of, path_id, read_body
from .public import describe, replay_of
from .rooms import new_room
from .rows import read_moves, read_race

_NEW_RACE: Reader[NewRace] = Reader(NewRace)


async def open_room(request: Request) -> Response:
    node, host = node_of(request), await caller(request)
    room = new_room(await read_body(request, _NEW_RACE), host, node.clock.now_ms())
    await node.races.open_room(room, is_capped=node.throttle.is_on)
    return answer(describe(room), 201)


async def show_race(request: Request) -> Response:
    return answer(describe(await read_race(node_of(request).pool, path_id(request, "race"))))


async def download_replay(request: Request) -> Response:
    pool = node_of(request).pool
    race = await read_race(pool, path_id(request, "race"))
    response = answer(replay_of(race, await read_moves(pool, race.seats) if race.is_seed_public else {}))
    response.headers["content-disposition"] = f'attachment; filename="impatience-{race.id}.json"'
    return response


async def start_early(request: Request) -> Response:
    host = await caller(request)
    async with node_of(request).races.changing(path_id(request, "race")) as race:
        race.start_with_those_present(host)
    return answer(describe(race))


async def remove_player(request: Request) -> Response:
    host, player_id = await caller(request), path_id(request, "player")
    async with node_of(request).races.changing(path_id(request, "race")) as race:
        race.remove(host, player_id)
    return answer(describe(race))


async def call_off(request: Request) -> Response:
    host = await caller(request)
    async with node_of(request).races.changing(path_id(request, "race")) as race:
        race.call_off(host)
    return answer(describe(race))


async def rematch(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    return answer(describe(await node.races.rematch(path_id(request, "race"), player, is_capped=node.throttle.is_on)))


ROUTES = [
    Route("/api/races", open_room, methods=["POST"]),
    Route("/api/races/{race}", show_race),
    Route("/api/races/{race}/replay", download_replay),
    Route("/api/races/{race}/start", start_early, methods=["POST"]),
    Route("/api/races/{race}/rematch", rematch, methods=["POST"]),
    Route("/api/races/{race}/abort", call_off, methods=["POST"]),
    Route("/api/races/{race}/seats/{player}", remove_player, methods=["DELETE"]),
]
