"""One address in front of some servers, whose connections can stall, or go dead without closing."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import Final

_CHUNK: Final = 65_536


class _Link:
    def __init__(self, port: int, flowing: asyncio.Event) -> None:
        self.port = port
        self._flowing = flowing
        self.is_websocket = False
        self.dead_ways: set[str] = set()

    async def carry(self, way: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK):
                self.is_websocket |= data.startswith(b"GET /ws/")
                await self._flowing.wait()
                if not (way in self.dead_ways or writer.is_closing()):
                    writer.write(data)
        await self._flowing.wait()
        # Postgres would find out by a keepalive, and free the connection's slot.
        if not self.dead_ways or (way == "out" and not self.is_websocket):
            writer.close()


class Balancer:
    """It takes the servers in turn, and passes over one that refuses. It can't tell that one is frozen."""

    def __init__(self, ports: list[int]) -> None:
        self.port = 0
        self._flowing = asyncio.Event()
        self._flowing.set()
        self._ports = ports
        self._turns = count()
        self._links: dict[_Link, asyncio.Task[None] | None] = {}

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=2048)
        self.port = self._server.sockets[0].getsockname()[1]

    def close(self) -> None:
        self._server.close()
        for task in self._links.values():
            if task:
                task.cancel()

    async def stall(self, seconds: float) -> None:
        """Everything is held up, and then delivered."""
        self._flowing.clear()
        await asyncio.sleep(seconds)
        self._flowing.set()

    def silence(self) -> None:
        """The connections that are open carry nothing more. New ones work."""
        for link in self._links:
            link.dead_ways |= {"out", "back"}

    async def cut(self, port: int, one_way_s: float) -> None:
        """The websockets to this node carry nothing more, not even their closing. New ones work.

        The way back dies first, so that some moves are stored and their answers lost.
        """
        links = [link for link in self._links if link.is_websocket and link.port == port]
        for link in links:
            link.dead_ways.add("back")
        await asyncio.sleep(one_way_s)
        for link in links:
            link.dead_ways.add("out")

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        first = next(self._turns) % len(self._ports)
        for port in self._ports[first:] + self._ports[:first]:
            try:
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
            except OSError:
                continue
            link = _Link(port, self._flowing)
            self._links[link] = asyncio.current_task()
            with suppress(asyncio.CancelledError):
                await asyncio.gather(link.carry("out", reader, far_writer), link.carry("back", far_reader, writer))
            del self._links[link]
            far_writer.close()
            break
        writer.close()
