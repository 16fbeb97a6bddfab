"""A network between a client and a server, which can be slow or go dead."""

import asyncio
from contextlib import asynccontextmanager, suppress


class Link:
    def __init__(self, connect):
        self.round_trip_s = 0
        self.loses_answers_from = None
        """The connection on which these bytes are next sent is closed when its answer comes."""
        self._connect = connect
        self._doomed = None
        self._generation = 0
        self._tasks = set()
        self.flowing = asyncio.Event()
        self.flowing.set()

    def cut(self):
        """Connections that are open stay so, and carry nothing more. New ones work."""
        self._generation += 1

    async def _serve(self, reader, writer):
        self._tasks.add(asyncio.current_task())
        with suppress(OSError, asyncio.CancelledError):
            far_reader, far_writer = await self._connect()
            try:
                await asyncio.gather(self._carry(reader, far_writer, far_reader), self._carry(far_reader, writer))
            finally:
                far_writer.close()
        writer.close()

    async def _carry(self, reader, writer, answers=None):
        generation, loop, queue = self._generation, asyncio.get_running_loop(), asyncio.Queue()

        async def deliver():
            while True:
                due, data = await queue.get()
                await asyncio.sleep(due - loop.time())
                await self.flowing.wait()
                if not data:
                    return writer.close()
                if generation == self._generation:
                    writer.write(data)

        async def collect():
            with suppress(OSError):
                while data := await reader.read(65536):
                    if reader is self._doomed:
                        break
                    if answers and self.loses_answers_from and self.loses_answers_from in data:
                        self._doomed, self.loses_answers_from = answers, None
                    queue.put_nowait((loop.time() + self.round_trip_s / 2, data))
            queue.put_nowait((0, b""))

        await asyncio.gather(collect(), deliver())


@asynccontextmanager
async def link_to(node=None, unix_socket=None):
    link = Link(
        lambda: (
            asyncio.open_unix_connection(unix_socket)
            if unix_socket
            else asyncio.open_connection("127.0.0.1", node.port)
        )
    )
    server = await asyncio.start_server(link._serve, "127.0.0.1", 0)
    link.port = server.sockets[0].getsockname()[1]
    try:
        yield link
    finally:
        server.close()
        for task in link._tasks:
            task.cancel()
        await asyncio.gather(*link._tasks)
