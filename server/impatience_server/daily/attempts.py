"""One deal a variant for each UTC day, and one attempt at it for each player."""

import asyncio
from datetime import UTC, date, datetime, time, timedelta
from typing import Final

from impatience_engine.games.variant import Variant
from impatience_protocol.documents import DEFAULT_DEAL, Player

from ..base.database import Connection, Pool
from ..base.errors import Code, Refusal
from ..base.limits import DEAL_WAIT, MATCH_READY_WITHIN
from ..deals.pool import take_or_make_do
from ..players.accounts import lock_player
from ..races.creation import new_race
from ..races.kinds import Origin
from ..races.race import RaceRecord
from ..races.rows import insert_race, read_race
from ..races.secrecy import Seal
from .addresses import note_address

_COUNTDOWN_S: Final = 3
_SHORTEST_S: Final = 30
_LOOK_AGAIN_S: Final = 0.2

_DEAL: Final = "SELECT seed, grade FROM dailies WHERE day = $1 AND variant = $2"


def day_ends(day: date) -> datetime:
    return datetime.combine(day + timedelta(days=1), time(), UTC)


async def attempt_daily(
    pool: Pool, variant: Variant, player: Player, address: str, now: datetime
) -> tuple[RaceRecord, bool]:
    """Returns the player's race on today's deal, and whether this call made it."""
    day = now.date()
    seed, grade = await _read_or_draw_deal(pool, day, variant.name)
    async with pool.acquire() as connection, connection.transaction():
        await lock_player(connection, player.id)
        if race := await _find_attempt(connection, day, variant.name, player.id):
            if race.started_at is None:
                await note_address(connection, race, address)
            return race, False
        race = _new_race(variant, seed, grade, player, now)
        await insert_race(connection, race)
        await connection.execute(
            """INSERT INTO daily_attempts VALUES ($1, $2, $3, $4)
               ON CONFLICT (day, variant, player_id) DO UPDATE SET race_id = $4, was_seen = false""",
            day,
            variant.name,
            player.id,
            race.id,
        )
        await note_address(connection, race, address)
    return race, True


async def set_daily_deal(connection: Connection, day: date, variant: str, seed: str, grade: str | None) -> None:
    """Does nothing if the day already has a deal."""
    await connection.execute(
        "INSERT INTO dailies VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING", day, variant, seed, grade
    )


async def _find_attempt(database: Pool | Connection, day: date, variant: str, player_id: str) -> RaceRecord | None:
    """An attempt that was aborted doesn't count, so the player may try again."""
    race_id = await database.fetchval(
        """SELECT race_id FROM daily_attempts attempt JOIN races ON races.id = race_id
           WHERE day = $1 AND attempt.variant = $2 AND player_id = $3 AND status <> 'aborted'""",
        day,
        variant,
        player_id,
    )
    return await read_race(database, race_id) if race_id else None


async def _read_or_draw_deal(pool: Pool, day: date, variant: str) -> tuple[str, str | None]:
    """Returns the day's seed and grade. If the worker hasn't drawn them ahead, the first request does."""
    give_up_at = asyncio.get_running_loop().time() + DEAL_WAIT.total_seconds()
    while not (row := await pool.fetchrow(_DEAL, day, variant)):
        async with pool.acquire() as connection, connection.transaction():
            # One request draws at a time, or a crowd would empty the pool and settle for a worse deal.
            await connection.execute("SELECT pg_advisory_xact_lock(hashtext('daily ' || $1))", variant)
            if row := await connection.fetchrow(_DEAL, day, variant):
                break
            if deal := await take_or_make_do(connection, variant, DEFAULT_DEAL):
                await set_daily_deal(connection, day, variant, *deal)
                continue
        if asyncio.get_running_loop().time() >= give_up_at:
            raise Refusal(
                Code.NO_DEAL_YET, "today's deal is still being chosen: try again in a moment", retry_after_s=5
            )
        await asyncio.sleep(_LOOK_AGAIN_S)
    return row["seed"], row["grade"]


def _new_race(variant: Variant, seed: str, grade: str | None, player: Player, now: datetime) -> RaceRecord:
    # The seed is public from midnight, so no attempt may run past it.
    left_s = int((day_ends(now.date()) - now - MATCH_READY_WITHIN).total_seconds()) - _COUNTDOWN_S - 1
    if left_s < _SHORTEST_S:
        raise Refusal(
            Code.DAY_IS_ENDING,
            "today's deal is closing: the next opens at midnight UTC, in about a minute",
            retry_after_s=(day_ends(now.date()) - now).total_seconds(),
        )
    terms = {"time_limit_s": min(variant.default_time_limit_s, left_s), "countdown_s": _COUNTDOWN_S}
    seal = {"seal": Seal.DAY, "sealed_until": day_ends(now.date())}
    return new_race(Origin.DAILY, variant, now, [player], seed=seed, grade=grade, **terms, **seal)
