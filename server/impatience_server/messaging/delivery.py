"""Getting each inbox to the sockets that its player has open on this node.

There is no cursor. An inbox that may have changed is read whole, and each socket is sent what it has yet to hear. So
it doesn't matter in what order entries are committed, or whether the bus loses a message.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Final, NamedTuple, TypeAlias

from impatience_protocol.messages import Dismissed, Message

from ..base.background import Background, in_turns, logging_failure
from ..base.database import OUTAGE, Pool
from ..base.logs import log
from ..base.slices import paced
from ..cluster.bus import Bus
from ..cluster.clock import Clock
from .inbox import KINDS, Entry, Kind, call_off_pushes, read_entries, read_stamps, stamp_of

Send: TypeAlias = Callable[[Message], None]

_CHANNEL: Final = "inbox"
_READ_AT_ONCE: Final = 64
_READ_BEFORE_SENDING: Final = 1024
"""Those who are called to races join them at once, and reading the rest's calls would have to queue behind that."""
_POLLED_AT_ONCE: Final = 1000


class _Socket:
    """One socket, and what it has heard."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.is_in_view = True
        self._is_new = True
        self._heard: dict[int, tuple[Kind, Message | None]] = {}
        self._read: set[int] = set()

    def wants(self, entry: Entry) -> bool:
        return entry.id not in self._heard or KINDS[entry.kind].is_live

    def newly_shows(self, entry: Entry) -> bool:
        return self.is_in_view and entry.id not in self._heard

    def catch_up(self, entries: list[Entry], messages: Mapping[int, Message]) -> None:
        latest = {(entry.kind, entry.subject): entry.id for entry in entries}
        before, heard = self._heard, {}
        for entry in entries:
            message = messages.get(entry.id) if self.wants(entry) else before[entry.id][1]
            is_outdated = self._is_new and entry.subject and latest[entry.kind, entry.subject] != entry.id
            heard[entry.id] = KINDS[entry.kind], None if is_outdated else message
        read = {entry.id for entry in entries if entry.is_read}
        finished = (read | (before.keys() - heard.keys())) - self._read
        self._heard, self._read, self._is_new = heard, read, False

        # This comes first, so that a page doesn't show what was read elsewhere, even for a moment.
        shown = {number for number, (kind, message) in (before | heard).items() if message and kind.can_be_read}
        if dismissed := sorted(finished & shown):
            self._send(Dismissed([str(number) for number in dismissed]))
        for number, (kind, _) in (before | heard).items():
            old, new = (each.get(number, (kind, None))[1] for each in (before, heard))
            if new != old and (news := new or (old and kind.when_gone(old))):
                self._send(news)


class _Reading(NamedTuple):
    """Some players' inboxes, and the sockets that they were read for."""

    sockets: dict[str, list[_Socket]]
    entries: defaultdict[str, list[Entry]]
    messages: dict[int, Message]
    seen: list[int]
    """The entries that a page in view is about to show, and that so need no push."""


class Delivery:
    def __init__(self, pool: Pool, bus: Bus, clock: Clock, background: Background) -> None:
        self._pool = pool
        self._bus = bus
        self._clock = clock
        self._background = background
        self._sockets: dict[str, dict[Send, _Socket]] = {}
        self._stamps: dict[str, list[int]] = {}
        """Of each inbox as it was last sent."""
        self._stale: set[str] = set()
        self._turn = asyncio.Lock()
        bus.subscribe(_CHANNEL, lambda player_ids: self._deliver_soon(player_ids.decode().split()))

    async def open(self, player_id: str, send: Send) -> None:
        """Sends what is in the player's inbox, and until `close`, whatever comes."""
        self._sockets.setdefault(player_id, {})[send] = _Socket(send)
        self._stale.add(player_id)
        await self._deliver_stale()

    def close(self, player_id: str, send: Send) -> None:
        self._sockets.get(player_id, {}).pop(send, None)
        if not self._sockets.get(player_id):
            self._sockets.pop(player_id, None)
            self._stamps.pop(player_id, None)

    def note_view(self, player_id: str, send: Send, is_in_view: bool) -> None:
        self._sockets[player_id][send].is_in_view = is_in_view

    def hurry(self, player_ids: list[str]) -> None:
        """Has every node look at these inboxes now, and not at its next poll. Call it after the commit."""
        if player_ids:
            self._bus.publish(_CHANNEL, " ".join(player_ids).encode())
            self._deliver_soon(player_ids)

    async def poll(self) -> None:
        async for some in in_turns(list(self._sockets), _POLLED_AT_ONCE):
            stamps = await read_stamps(self._pool, list(some), self._clock.now())
            self._stale.update(each for each in some if stamps.get(each, []) != self._stamps.get(each))
        await self._deliver_stale()

    def _deliver_soon(self, player_ids: list[str]) -> None:
        async def deliver() -> None:
            with logging_failure("inbox"):
                await self._deliver_stale()

        if here := {player_id for player_id in player_ids if player_id in self._sockets}:
            self._stale |= here
            self._background.start(deliver())

    async def _deliver_stale(self) -> None:
        """Readings take turns, so that an older one can't follow a newer, and one serves all who waited for it."""
        async with self._turn:
            stale, self._stale = self._stale, set()
            try:
                async for some in in_turns(list(stale), _READ_BEFORE_SENDING):
                    await self._deliver(list(some))
            except Exception:
                self._stale |= stale
                raise

    async def _deliver(self, player_ids: list[str]) -> None:
        readings = [await self._read(list(some)) async for some in in_turns(player_ids, _READ_AT_ONCE)]
        async for reading in paced(readings):
            for player_id, own in reading.sockets.items():
                if player_id in self._sockets:
                    self._stamps[player_id] = stamp_of(reading.entries[player_id])
                for socket in own:
                    socket.catch_up(reading.entries[player_id], reading.messages)
        if seen := [entry_id for reading in readings for entry_id in reading.seen]:
            await call_off_pushes(self._pool, seen)

    async def _read(self, player_ids: list[str]) -> _Reading:
        sockets = {each: list(self._sockets[each].values()) for each in player_ids if each in self._sockets}
        now = self._clock.now()
        by_player: defaultdict[str, list[Entry]] = defaultdict(list)
        wanted: defaultdict[str, list[Entry]] = defaultdict(list)
        for entry in await read_entries(self._pool, list(sockets), now):
            by_player[entry.player_id].append(entry)
            if any(socket.wants(entry) for socket in sockets[entry.player_id]):
                wanted[entry.kind].append(entry)
        messages: dict[int, Message] = {}
        for name, entries in wanted.items():
            try:
                messages |= await KINDS[name].describe(self._pool, entries, now)
            except OUTAGE:
                raise
            except Exception:
                # Trying again would fail again, and keep every other message waiting.
                log.exception("messages were left out", kind=name)
        seen = [
            entry.id
            for name, entries in wanted.items()
            for entry in entries
            if KINDS[name].alert and any(socket.newly_shows(entry) for socket in sockets[entry.player_id])
        ]
        return _Reading(sockets, by_player, messages, seen)
