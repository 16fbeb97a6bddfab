"""A spectator's side of a race."""

import asyncio
from collections.abc import AsyncGenerator
from typing import Final

from msgspec import Struct
from msgspec.structs import asdict, replace

from impatience_engine import View
from impatience_engine.moves import parse_move
from impatience_engine.variants import find_variant
from impatience_engine.view import follow, table_from_view, view_of
from impatience_protocol.codec import Reader
from impatience_protocol.documents import Race
from impatience_protocol.messages import End, Progress, Room, SeatMove, ToWatcher, WatchStart, WatchState

from .server import Conversation, Server

_READER: Final[Reader[ToWatcher]] = Reader(ToWatcher)


class Scene(Struct, frozen=True):
    """What a spectator sees at one moment."""

    race: Race
    views: list[View] | None
    """Each seat's table. It is None before the deal, and if the cards are sealed."""


async def scenes(server: Server, path: str) -> AsyncGenerator[Scene]:
    shown: asyncio.Queue[Scene | Exception] = asyncio.Queue(maxsize=1)

    async def listen(conversation: Conversation) -> None:
        scene = None
        while not (scene and scene.race.status.is_final):
            if changed := _after(scene, await conversation.receive(_READER)):
                await shown.put(scene := changed)

    async def stay_connected() -> None:
        try:
            await server.converse(path, listen)
        except Exception as error:
            await shown.put(error)

    connection = asyncio.create_task(stay_connected())
    try:
        while not isinstance(latest := await shown.get(), Exception):
            yield latest
            if latest.race.status.is_final:
                return
        raise latest
    finally:
        connection.cancel()
        await asyncio.wait([connection])


def _after(scene: Scene | None, message: ToWatcher) -> Scene | None:
    """The scene after a message, or None if the message changes nothing."""
    match message:
        case WatchState(race, views) | WatchStart(race, views):
            return Scene(race, views)
        case Room(race) | End(race) if scene:
            return Scene(race, scene.views)
        case Progress() if scene:
            figures, seats = asdict(message), list(scene.race.seats)
            number = figures.pop("seat")
            seats[number] = replace(seats[number], **figures)
            return Scene(replace(scene.race, seats=seats), scene.views)
        case SeatMove() if scene and scene.views:
            tables = list(scene.views)
            before = table_from_view(find_variant(scene.race.variant), tables[message.seat])
            tables[message.seat] = message.view or view_of(follow(before, parse_move(message.m), message.up))
            return Scene(scene.race, tables)
    return None
