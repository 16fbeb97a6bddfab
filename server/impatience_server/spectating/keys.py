"""Keys to the cards of commentated races. Only their hashes are stored.

Making a key, taking a seat and entering all hold the room's or the event's lock, so nobody can both race and make one.
"""

from typing import Final, NamedTuple

from impatience_protocol.commentary import KeyMakers, Keys, KeySummary, NewKey
from impatience_protocol.documents import Player

from ..base.database import Connection, Pool, transaction
from ..base.errors import Code, Refusal
from ..base.ids import new_id, no_such
from ..base.limits import MAX_KEYS
from ..players.store import read_players
from ..players.tokens import hashed, new_token
from ..races.kinds import IS_ROOM
from ..races.race import RaceRecord

_HOUSEHOLD: Final = """(
    SELECT kin.id FROM players one JOIN players kin ON coalesce(one.owner_id, one.id) IN (kin.id, kin.owner_id)
    WHERE one.id = $1)"""
"""SQL for the player `$1`, their bots, and for a bot its owner and the owner's other bots. They count as one."""

_OF_RACE: Final = """
SELECT races.id, event_id, spectate FROM races LEFT JOIN stages ON stages.id = tournament_id WHERE races.id = $1
"""
_OF_TOURNAMENT: Final = (
    "SELECT NULL, event_id, terms->>'spectate' FROM tournaments JOIN stages USING (id) WHERE id = $1"
)
_MAKERS: Final = f"""
SELECT array(SELECT host_id FROM races WHERE id = $1 AND {IS_ROOM} AND host_id IS NOT NULL)
    || (SELECT organisers FROM stages WHERE id = $2)
"""
# Whoever has withdrawn or been removed since the start may still come back, by entering late or by a correction.
_IS_RACING: Final = f"""
SELECT EXISTS (SELECT FROM seats WHERE race_id = $2 AND player_id IN {_HOUSEHOLD})
    OR EXISTS (SELECT FROM entrants JOIN tournaments ON id = tournament_id
               WHERE id = $3 AND player_id IN {_HOUSEHOLD} AND (NOT removed OR started_at IS NOT NULL))
"""
_IN_SCOPE: Final = "(race_id = $1 OR $1 IS NULL AND tournament_id = $2)"


class Scope(NamedTuple):
    """What a key is asked for: a room, an event, or one race of an event."""

    race_id: str | None
    event_id: str | None
    """The id of the event's first stage."""
    spectate: str

    @property
    def room_id(self) -> str | None:
        return None if self.event_id else self.race_id


async def scope_of(database: Pool | Connection, kind: str, subject_id: str) -> Scope:
    """`kind` is "race" or "tournament"."""
    row = await database.fetchrow(_OF_RACE if kind == "race" else _OF_TOURNAMENT, subject_id)
    if row is None:
        raise no_such(kind, subject_id)
    return Scope(*row)


def digest_of(typed: str) -> bytes:
    return hashed("".join(typed.lower().split()))


async def key_makers(pool: Pool, scope: Scope) -> KeyMakers:
    maker_ids = await _maker_ids(pool, scope) if scope.spectate == "commentated" else []
    players = await read_players(pool, maker_ids)
    return KeyMakers([players[each] for each in maker_ids if each in players])


async def make_key(pool: Pool, scope: Scope, maker: Player) -> NewKey:
    async with transaction(pool) as connection:
        await _lock(connection, scope)
        await _require_maker(connection, scope, maker)
        if scope.spectate != "commentated":
            raise Refusal(Code.NOT_COMMENTATED, f"keys are for commentated races, and spectate is {scope.spectate}")
        if await connection.fetchval(_IS_RACING, maker.id, scope.room_id, scope.event_id):
            raise Refusal(Code.RACER_CANT_COMMENTATE, "whoever is seated or entered, or has a bot that is, gets no key")
        statement = f"SELECT count(*) FROM watch_keys WHERE {_IN_SCOPE}"
        if await connection.fetchval(statement, scope.room_id, scope.event_id) >= MAX_KEYS:
            raise Refusal(Code.TOO_MANY, f"a room or an event has {MAX_KEYS} keys at most: revoke one", limit=MAX_KEYS)
        made = NewKey(new_id(), new_token())
        await connection.execute(
            """WITH barred AS (INSERT INTO key_makers VALUES ($6, $4, $5) ON CONFLICT DO NOTHING)
               INSERT INTO watch_keys VALUES ($1, $2, $3, $4, $5)""",
            made.id,
            digest_of(made.key),
            scope.race_id,
            scope.event_id,
            maker.id,
            scope.room_id,
        )
    return made


async def list_keys(pool: Pool, scope: Scope, reader: Player) -> Keys:
    await _require_maker(pool, scope, reader)
    statement = f"SELECT id, maker_id, created_at FROM watch_keys WHERE {_IN_SCOPE} ORDER BY created_at"
    rows = await pool.fetch(statement, scope.race_id, scope.event_id)
    players = await read_players(pool, [row["maker_id"] for row in rows])
    return Keys([KeySummary(key_id, players[maker_id], created_at) for key_id, maker_id, created_at in rows])


async def revoke_key(pool: Pool, scope: Scope, caller: Player, key_id: str) -> None:
    await _require_maker(pool, scope, caller)
    statement = f"DELETE FROM watch_keys WHERE {_IN_SCOPE} AND id = $3 RETURNING true"
    if not await pool.fetchval(statement, scope.race_id, scope.event_id, key_id):
        raise no_such("key", key_id)


async def revoke_keys_made_by(connection: Connection, player_ids: list[str]) -> None:
    await connection.execute("DELETE FROM watch_keys WHERE maker_id = ANY($1)", player_ids)


async def revoke_series_keys_made_by(connection: Connection, founding_id: str, player_id: str) -> None:
    statement = """DELETE FROM watch_keys USING stages
                   WHERE stages.id = tournament_id AND founding_id = $1 AND maker_id = $2"""
    await connection.execute(statement, founding_id, player_id)


async def opens(pool: Pool, digest: bytes, race_id: str) -> bool:
    scope = await scope_of(pool, "race", race_id)
    statement = (
        "SELECT true FROM watch_keys WHERE hash = $3 AND (race_id = $1 OR race_id IS NULL AND tournament_id = $2)"
    )
    return bool(await pool.fetchval(statement, race_id, scope.event_id, digest))


async def still_valid(pool: Pool, digests: set[bytes]) -> set[bytes]:
    return {digest for (digest,) in await pool.fetch("SELECT hash FROM watch_keys WHERE hash = ANY($1)", digests)}


async def refuse_seat_to_key_maker(connection: Connection, race: RaceRecord, player: Player) -> None:
    if race.spectate == "commentated":
        await _refuse_key_maker(connection, player.id, race.id, None)


async def refuse_entry_to_key_maker(connection: Connection, event_id: str, player_id: str) -> None:
    """It doesn't matter whether the event is commentated just now, since its terms can be changed back."""
    await _refuse_key_maker(connection, player_id, None, event_id)


async def _refuse_key_maker(connection: Connection, player_id: str, room_id: str | None, event_id: str | None) -> None:
    statement = f"SELECT true FROM key_makers WHERE (race_id = $2 OR tournament_id = $3) AND player_id IN {_HOUSEHOLD}"
    if await connection.fetchval(statement, player_id, room_id, event_id):
        raise Refusal(
            Code.COMMENTATOR_CANT_RACE, "whoever has made a key to the cards can't race here, nor can their bots"
        )


async def _lock(connection: Connection, scope: Scope) -> None:
    if scope.room_id:
        await connection.execute("SELECT FROM races WHERE id = $1 FOR NO KEY UPDATE", scope.room_id)
    else:
        await connection.execute("SELECT lock_event($1)", scope.event_id)


async def _maker_ids(database: Pool | Connection, scope: Scope) -> list[str]:
    return list(dict.fromkeys(await database.fetchval(_MAKERS, scope.room_id, scope.event_id)))


async def _require_maker(database: Pool | Connection, scope: Scope, player: Player) -> None:
    if player.id in await _maker_ids(database, scope):
        return
    if scope.event_id:
        raise Refusal(Code.NOT_ORGANISER, "only the tournament's organisers can manage its keys")
    raise Refusal(Code.NOT_YOUR_RACE, "only the room's maker can manage its keys")
