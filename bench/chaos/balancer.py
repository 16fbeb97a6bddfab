"""One address in front of the nodes, whose connections can go dead without closing."""

import asyncio
from contextlib import suppress
from itertools import count
from typing import Final

_CHUNK: Final = 65_536


class _Link:
    def __init__(self, port: int) -> None:
        self.port = port
        self.is_websocket = False
        self.dead_ways: set[str] = set()

    async def carry(self, way: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await reader.read(_CHUNK):
                self.is_websocket |= data.startswith(b"GET /ws/")
                if not (way in self.dead_ways or writer.is_closing()):
                    writer.write(data)
        if not self.dead_ways:
            writer.close()


class Balancer:
    """It takes the nodes in turn, and passes over one that refuses. It can't tell that one is frozen."""

    def __init__(self, ports: list[int]) -> None:
        self.url = ""
        self._ports = ports
        self._turns = count()
        self._links: dict[_Link, asyncio.Task[None] | None] = {}

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, backlog=2048)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for task in self._links.values():
            if task:
                task.cancel()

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
            link = _Link(port)
            self._links[link] = asyncio.current_task()
            with suppress(asyncio.CancelledError):
                await asyncio.gather(link.carry("out", reader, far_writer), link.carry("back", far_reader, writer))
            del self._links[link]
            far_writer.close()
            break
        writer.close()
