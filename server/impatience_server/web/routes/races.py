"""Routes for opening, hosting and reading races. Moves are made over the race's socket."""

from collections.abc import Callable
from typing import Final

from starlette.requests import Request

from impatience_engine.replay import Replay
from impatience_protocol.documents import NewBot, NewGhostRace, NewRace, Player, Race, Showcase, UnderWay

from ...base.errors import Code, Refusal
from ...base.limits import MAX_HOUSE_BOTS_A_HOST
from ...node import Node
from ...races import hosting
from ...races.creation import new_room, read_level
from ...races.ghosts import new_ghost_race, recorded_seat, whole_game_of
from ...races.house import require_free_bots
from ...races.leaving import walk_away
from ...races.listings import house_bots_of, races_under_way, showcase
from ...races.public import describe, replay_of, require_public_seed
from ...races.race import RaceRecord
from ...races.rows import read_moves, read_race
from ..api import Reply, client_address
from ..routing import Routes
from ..shared_replies import SharedReply

routes = Routes("races")

_SHOWCASE: Final = SharedReply(showcase)


@routes.get("/api/races")
async def list_races(request: Request) -> Reply[Showcase]:
    """List the ten newest listed races, live and finished."""
    return await _SHOWCASE.to(request)


@routes.get("/api/me/races")
async def list_races_under_way(node: Node, caller: Player) -> UnderWay:
    """List up to 100 rooms and races in which the caller still has something to do."""
    return await races_under_way(node.pool, caller.id)


@routes.post("/api/races", statuses=(201,), refusals=(409,))
async def open_room(node: Node, caller: Player, body: NewRace) -> Race:
    """Open a room."""
    node.load.admit_new_race()
    room = new_room(body, caller, node.clock.now(), await _house_bots(node, caller.id, len(body.bots)))
    await node.races.open_room(room, is_capped=node.throttle.is_on)
    return describe(room)


@routes.get("/api/races/{race}")
async def show_race(node: Node, reader: Player | None, race_id: str) -> Race:
    """Get a race."""
    return describe(await read_race(node.pool, race_id), reader.id if reader else None)


@routes.get("/api/races/{race}/replay", refusals=(409,))
async def download_replay(node: Node, request: Request, race_id: str) -> Reply[Replay]:
    """Download a finished race's replay."""
    race, payer = await read_race(node.pool, race_id), client_address(request)
    require_public_seed(race)
    moves = await read_moves(node.pool, race.seats)
    async with node.throttle.working(payer):
        reply = Reply(await replay_of(race, moves))
    return reply.as_download(f"impatience-{race.id}.json")


@routes.post("/api/races/{race}/start", refusals=(409,))
async def start_early(node: Node, caller: Player, race_id: str) -> Race:
    """Host: drop the empty seats, once all who are seated are ready."""
    return await _as_host(node, caller, race_id, hosting.start_with_those_present)


@routes.post("/api/races/{race}/bots", refusals=(409,))
async def seat_bot(node: Node, caller: Player, body: NewBot, race_id: str) -> Race:
    """Host: seat one of the house's bots."""
    level = read_level(body.level)
    room = await read_race(node.pool, race_id)
    hosting.require_host(room, caller)
    # A room's bots count against its maker, even if a stand-in seats them.
    house = await _house_bots(node, room.host_id or caller.id, 1)
    await require_free_bots(node.pool, 1)
    return await _as_host(node, caller, race_id, lambda race: hosting.seat_a_bot(race, level, house))


@routes.post("/api/races/{race}/abort", refusals=(409,))
async def abort_race(node: Node, caller: Player, race_id: str) -> Race:
    """Host: call the race off."""
    return await _as_host(node, caller, race_id, RaceRecord.abort)


@routes.delete("/api/races/{race}/seats/{player}", refusals=(409,))
async def remove_player(node: Node, caller: Player, race_id: str, player_id: str) -> Race:
    """Host: remove a player, who can't come back."""
    return await _as_host(node, caller, race_id, lambda race: hosting.remove(race, player_id))


@routes.post("/api/races/{race}/leave")
async def leave_race(node: Node, caller: Player, race_id: str) -> Race:
    """Give up a seat or decline a rematch. After the start, resign, or stop if racing alone."""
    async with node.races.changing(race_id) as race:
        walk_away(race, caller.id)
    return describe(race, caller.id)


@routes.post("/api/races/{race}/rematch", refusals=(409,))
async def rematch(node: Node, caller: Player, race_id: str) -> Race:
    """Get a room with the same settings and a new deal. Each racer who asks gets the same one."""
    node.load.admit_new_race()
    return describe(await node.races.rematch(race_id, caller, is_capped=node.throttle.is_on))


@routes.post("/api/races/{race}/ghost", statuses=(201,), refusals=(409,))
async def race_ghost(node: Node, caller: Player, body: NewGhostRace, race_id: str) -> Race:
    """Race the recording of a seat, by default the winner's. Seat 0 is kept for the caller for 5 minutes."""
    node.load.admit_new_race()
    source = await read_race(node.pool, race_id)
    recorded = await whole_game_of(node.pool, recorded_seat(source, body.seat))
    packed = (await read_moves(node.pool, [recorded]))[recorded.id]
    async with node.throttle.working(caller.id):
        race = await new_ghost_race(source, recorded, packed, caller, source.now)
    await node.races.open_room(race, is_capped=node.throttle.is_on)
    return describe(race)


async def _house_bots(node: Node, host_id: str, wanted: int) -> list[Player]:
    """Returns the bots to choose from. It refuses a host who would then have too many in their rooms."""
    if wanted and node.throttle.is_on and await house_bots_of(node.pool, host_id) + wanted > MAX_HOUSE_BOTS_A_HOST:
        message = f"your rooms can have {MAX_HOUSE_BOTS_A_HOST} bots at a time: finish or close one"
        raise Refusal(Code.TOO_MANY, message, limit=MAX_HOUSE_BOTS_A_HOST)
    return await node.players.house_bots() if wanted else []


async def _as_host(node: Node, caller: Player, race_id: str, act: Callable[[RaceRecord], None]) -> Race:
    async with node.races.changing(race_id) as race:
        hosting.require_host(race, caller)
        act(race)
    return describe(race)
