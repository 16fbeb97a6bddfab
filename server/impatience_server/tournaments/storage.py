"""The engine's `Event` as rows: one for each match, one for each tally, and the rest in the tournament's own.

Rows hold the engine's structs as JSON, so a new field with a default needs no migration.
"""

from typing import Final, TypeVar
from zlib import crc32

import asyncpg
import msgspec
from msgspec.structs import replace

from impatience_engine.tournaments import Event, Match
from impatience_engine.tournaments.event import Tally

from ..base.background import in_turns
from ..base.database import Connection

Key = TypeVar("Key", int, str)

EVENT_COLUMNS: Final = """
outline, checksum,
(SELECT max(id) + 1 FROM tournament_matches WHERE tournament_id = $1) AS match_count,
array(SELECT (id, state::text) FROM tournament_matches WHERE tournament_id = $1 AND version > $2) AS matches,
array(SELECT (player_id, state::text) FROM tournament_tallies WHERE tournament_id = $1 AND version > $2) AS tallies"""
"""What `EventCopy.catch_up` needs, given the tournament's id and the copy's version."""

_SAVE: Final = """
WITH dropped AS (DELETE FROM tournament_matches WHERE tournament_id = $1 AND id >= $3), replaced AS (
    DELETE FROM tournament_tallies WHERE tournament_id = $1 AND player_id = ANY($9)
), matches AS (
    INSERT INTO tournament_matches SELECT $1, id, $2, state FROM unnest($4::int[], $5::json[]) changed (id, state)
    ON CONFLICT (tournament_id, id) DO UPDATE SET version = $2, state = excluded.state
), tallies AS (
    INSERT INTO tournament_tallies SELECT $1, id, $2, state FROM unnest($6::text[], $7::json[]) changed (id, state)
    ON CONFLICT (tournament_id, player_id) DO UPDATE SET version = $2, state = excluded.state
)
UPDATE tournaments SET outline = $8 WHERE id = $1 AND outline::text IS DISTINCT FROM $8::json::text
"""
_ROWS_A_TURN: Final = 1000
_NOTHING: Final = -1
_encode: Final = msgspec.json.Encoder().encode
_read_match: Final = msgspec.json.Decoder(Match).decode
_read_tally: Final = msgspec.json.Decoder(Tally).decode


class EventCopy:
    """An event in memory, so that a change reads and writes only the rows that differ.

    The database always outranks it. Each save stores a checksum of all the rows, and a copy that doesn't add up to it,
    as after a rollback or a restore, is read again in full. Only one task may use a copy at a time.
    """

    def __init__(self) -> None:
        self._empty()

    def _empty(self) -> None:
        self.event: Event | None = None
        self.version = _NOTHING
        self.checksum = 0
        self._stored_matches: dict[int, bytes] = {}
        self._stored_tallies: dict[str, bytes] = {}
        self._changed_matches: set[int] = set()

    async def catch_up(self, row: asyncpg.Record) -> bool:
        """Make `event` what the database holds. Returns False, with the copy emptied, if that needs a full read."""
        is_full_read, self.version = self.version == _NOTHING, _NOTHING
        if is_full_read or row["outline"] is None:
            self._empty()
        if row["outline"]:
            count = row["match_count"] or 0
            fetched: dict[int, bytes] = {}
            async for some in in_turns(row["matches"], _ROWS_A_TURN):
                fetched |= self._keep({key: state.encode() for key, state in some}, self._stored_matches)
            self._keep({key: state.encode() for key, state in row["tallies"]}, self._stored_tallies)
            self._drop_matches_from(count)
            event = msgspec.json.decode(row["outline"], type=Event)
            self._drop_former_tallies(event)
            if self.checksum != row["checksum"] and not is_full_read:
                self._empty()
                return False
            event.tallies = {player: _read_tally(self._stored_tallies[player]) for player in event.entrants}
            await self._bring_matches_to(event, count, set(fetched))
            self.event = event
            self.version = row["version"]
        return True

    async def save(self, connection: Connection, tournament_id: str, event: Event, version: int) -> None:
        """Write the rows that have changed. The caller stores `checksum`."""
        self.version, self.event = _NOTHING, event
        matches: dict[int, bytes] = {}
        async for some in in_turns(sorted(event.active), _ROWS_A_TURN):
            matches |= self._keep({each: _encode(event.matches[each]) for each in some}, self._stored_matches)
        tallies = self._keep({player: _encode(tally) for player, tally in event.tallies.items()}, self._stored_tallies)
        self._drop_matches_from(len(event.matches))
        await connection.execute(
            _SAVE,
            tournament_id,
            version,
            len(event.matches),
            list(matches),
            [state.decode() for state in matches.values()],
            list(tallies),
            [state.decode() for state in tallies.values()],
            _encode(replace(event, matches=[], tallies={})).decode(),
            self._drop_former_tallies(event),
        )
        event.mark_stored()
        self.version = version

    def take_changed_matches(self) -> list[int]:
        """The ids of the matches that `catch_up` has changed since this was last called."""
        changed, self._changed_matches = self._changed_matches, set()
        return [match_id for match_id in changed if self.event and match_id < len(self.event.matches)]

    def _keep(self, states: dict[Key, bytes], stored: dict[Key, bytes]) -> dict[Key, bytes]:
        """Note the states of these rows, and return those that are new."""
        new = {key: state for key, state in states.items() if stored.get(key) != state}
        for key, state in new.items():
            self.checksum += _checksum(key, state) - (_checksum(key, stored[key]) if key in stored else 0)
        stored |= new
        return new

    def _drop_matches_from(self, count: int) -> None:
        for match_id in range(count, len(self._stored_matches)):
            self.checksum -= _checksum(match_id, self._stored_matches.pop(match_id))

    def _drop_former_tallies(self, event: Event) -> list[str]:
        """Forget the tallies of those whose entries have moved to other players, and return their ids."""
        former = list(self._stored_tallies.keys() - event.entrants)
        for player in former:
            self.checksum -= _checksum(player, self._stored_tallies.pop(player))
        return former

    async def _bring_matches_to(self, event: Event, count: int, fetched: set[int]) -> None:
        """The active ones are decoded again too, since a change that was refused halfway may have left its marks."""
        matches, active = (self.event.matches, self.event.active) if self.event else ([], set())
        del matches[count:]
        stale = {each for each in active if each < count}.union(fetched, range(len(matches), count))
        async for some in in_turns(sorted(stale), _ROWS_A_TURN):
            for match_id in some:
                matches[match_id : match_id + 1] = [_read_match(self._stored_matches[match_id])]
        self._changed_matches |= fetched
        event.matches, event.active = matches, stale
        event.mark_stored()


def _checksum(key: int | str, state: bytes) -> int:
    return crc32(state, crc32(str(key).encode()))
