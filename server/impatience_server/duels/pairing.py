"""Asking for a duel, which takes a waiting run or starts one."""

from contextlib import AbstractContextManager
from datetime import datetime
from typing import Final

import asyncpg

from impatience_engine.games.variant import Variant
from impatience_protocol.documents import DEFAULT_DEAL, Player

from ..base.database import Connection
from ..base.errors import Code, Refusal
from ..base.limits import MAX_WAITING_DUELS, RUN_LIFE
from ..players.accounts import lock_player
from ..players.reach import is_blocked
from ..races.apart import add_rival
from ..races.creation import new_race
from ..races.kinds import Origin
from ..races.race import RaceRecord
from ..races.rows import insert_race, read_moves, read_race
from ..races.secrecy import Seal
from ..ratings.boards import mean_ratings
from ..ratings.model import Skill
from .evasion import prolong_runs_kept_from, refuse_if_calling_off

_NEAR_RATING: Final = 200
"""Runs within this many points count as equally near, as do those within the next so many, and so on."""

_OPEN: Final = """
SELECT races.id, races.variant, races.rated, races.id = run_id AS is_run, started_at IS NULL AS is_undealt
FROM duels JOIN races ON races.id = CASE WHEN player_id = $1 THEN run_id ELSE answer_id END
WHERE duels.status = 'waiting' AND $1 IN (player_id, answerer_id)
"""
# A run that another ask has locked is about to be taken, so this one goes on to the next.
_BEST_RUN: Final = f"""
SELECT run_id, held_up_ms FROM duels JOIN players ON players.id = duels.player_id
LEFT JOIN ratings ON (ratings.player_id, ratings.variant) = (duels.player_id, duels.variant)
WHERE due_at > $1 AND duels.variant = $2 AND rated = $3 AND duels.player_id <> $4 AND bot = $5
  AND NOT {is_blocked("$4", "duels.player_id")}
ORDER BY floor(abs(coalesce(mu, {Skill().mu}) - $6) / {_NEAR_RATING}), asked_at
LIMIT 1 FOR NO KEY UPDATE OF duels SKIP LOCKED
"""
_TAKE: Final = "UPDATE duels SET answer_id = $2, answerer_id = $3, answered_at = $4, due_at = NULL WHERE run_id = $1"
_START: Final = """
INSERT INTO duels (run_id, player_id, variant, rated, asked_at, expires_at) VALUES ($1, $2, $3, $4, $5, $6)
"""


async def ask_for_duel(
    connection: Connection,
    player: Player,
    variant: Variant,
    is_rated: bool,
    now: datetime,
    charging: AbstractContextManager[None],
    is_limited: bool,
) -> RaceRecord:
    """Returns the player's race. Until that is dealt or called off, asking again returns it again.

    The work of playing a run through, to make its ghost, is done inside `charging`.
    """
    if is_rated and not player.account:
        raise Refusal(Code.UNRATED_ONLY, "guests play unrated duels: sign up, or ask with rated false")
    await lock_player(connection, player.id)
    own = await connection.fetch(_OPEN, player.id)
    for row in own:
        if row["is_undealt"] and (row["variant"], row["rated"]) == (variant.name, is_rated):
            return await read_race(connection, row["id"])
    if is_limited:
        await refuse_if_calling_off(connection, player.id, now)
    if is_rated:
        await prolong_runs_kept_from(connection, player, variant.name, now)

    rating = (await mean_ratings(connection, [player.id], variant.name))[player.id]
    run = await connection.fetchrow(_BEST_RUN, now, variant.name, is_rated, player.id, player.bot, rating)
    _refuse_too_many(own, is_run=run is None)
    if run is None:
        race = new_race(Origin.DUEL, variant, now, [player], rated=is_rated, deal=DEFAULT_DEAL, seal=Seal.DUEL)
        await insert_race(connection, race)
        await connection.execute(_START, race.id, player.id, variant.name, is_rated, now, now + RUN_LIFE)
    else:
        race = new_race(Origin.DUEL, variant, now, [player], rated=is_rated, capacity=2)
        source = await read_race(connection, run["run_id"])
        [packed] = (await read_moves(connection, source.seats)).values()
        with charging:
            await add_rival(race, source, packed, run["held_up_ms"])
        await insert_race(connection, race)
        await connection.execute(_TAKE, source.id, race.id, player.id, now)
    return race


def _refuse_too_many(own: list[asyncpg.Record], is_run: bool) -> None:
    if sum(row["is_run"] == is_run for row in own) < MAX_WAITING_DUELS:
        return
    advice = (
        f"you have {MAX_WAITING_DUELS} runs waiting, and there is none to answer: wait until one is answered"
        if is_run
        else f"you are answering {MAX_WAITING_DUELS} runs: finish one of those races"
    )
    raise Refusal(Code.TOO_MANY_DUELS, advice, limit=MAX_WAITING_DUELS)
