"""A load balancer that picks a node for each request. Unlike Playwright's routing, it leaves the browser's cache on."""

import asyncio
from contextlib import asynccontextmanager, suppress

_BAD_GATEWAY = b"HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"


class Balancer:
    def __init__(self, node):
        self.choose = lambda path: node
        """Gives the node for a path, or None for a 502."""
        self.asked = []
        self._tasks = set()
        self._sockets = set()

    def switch_to(self, node):
        """As when the other nodes stop: the open sockets are lost, and requests under way are still answered."""
        self.choose = lambda path: node
        for task in self._sockets:
            task.cancel()

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            head = await reader.readuntil(b"\r\n\r\n")
            self.asked.append(path := head.split()[1].decode())
            if path.startswith("/ws/"):
                self._sockets.add(asyncio.current_task())
            if node := self.choose(path):
                far_reader, far_writer = await asyncio.open_connection("127.0.0.1", node.port)
                far_writer.write(head.replace(b"Connection: keep-alive", b"Connection: close"))
                await asyncio.gather(_carry(reader, far_writer), _carry(far_reader, writer))
            else:
                writer.write(_BAD_GATEWAY)
        writer.close()


async def _carry(reader, writer):
    try:
        while data := await reader.read(65536):
            writer.write(data)
    finally:
        writer.close()


@asynccontextmanager
async def balancer_before(node):
    balancer = Balancer(node)
    server = await asyncio.start_server(balancer._serve, "127.0.0.1", 0)
    balancer.port = server.sockets[0].getsockname()[1]
    try:
        yield balancer
    finally:
        server.close()
        for task in balancer._tasks:
            task.cancel()
        await asyncio.gather(*balancer._tasks, return_exceptions=True)
