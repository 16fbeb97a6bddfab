from msgspec import Raw
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.documents import RaceAnalysis

from ..api import answer, caller, node_of, path_id
from ..chores import Chore, wake_workers
from ..database import Connection, Pool
from ..errors import Code, Refusal
from ..limits import MAX_QUEUED_ANALYSES
from ..races.public import require_public_seed
from ..races.rows import read_race


async def show(request: Request) -> Response:
    return answer(await _analysis(node_of(request).pool, await _public_race_id(request)))


async def ask(request: Request) -> Response:
    node, player = node_of(request), await caller(request)
    race_id = await _public_race_id(request)
    async with node.pool.acquire() as connection, connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock(hashtext('analyses'))")
        if (await _analysis(connection, race_id)).status == "none":
            if await connection.fetchval("SELECT count(*) FROM analyses WHERE seats IS NULL") >= MAX_QUEUED_ANALYSES:
                raise Refusal(
                    Code.COACH_BUSY, f"{MAX_QUEUED_ANALYSES} races are waiting for the coach: ask again later"
                )
            node.throttle.admit_heavy_work(player.id)
            await connection.execute("INSERT INTO analyses (race_id) VALUES ($1)", race_id)
            await wake_workers(connection, Chore.ANALYSES)
        return answer(await _analysis(connection, race_id))


async def _public_race_id(request: Request) -> str:
    race = await read_race(node_of(request).pool, path_id(request, "race"))
    require_public_seed(race)
    return race.id


async def _analysis(database: Pool | Connection, race_id: str) -> RaceAnalysis:
    row = await database.fetchrow("SELECT seats FROM analyses WHERE race_id = $1", race_id)
    if row and row["seats"]:
        return RaceAnalysis("done", Raw(row["seats"]))
    has_worker = await database.fetchval("SELECT EXISTS (SELECT FROM nodes WHERE has_worker)")
    return RaceAnalysis("off" if not has_worker else "queued" if row else "none", Raw(b"null"))


ROUTES = [Route("/api/races/{race}/analysis", show), Route("/api/races/{race}/analysis", ask, methods=["POST"])]
