"""A network between a client and a server, which can be slow or go dead."""

import asyncio
import random
from contextlib import asynccontextmanager, suppress
from urllib.parse import parse_qs, urlsplit


class Link:
    def __init__(self, connect):
        self.round_trip_s = 0
        self.jitter_s = 0
        """Each way takes up to this much more or less."""
        self._chance = random.Random(0)
        self.loses_answers_from = None
        """The connection on which these bytes are next sent is closed when its answer comes."""
        self._connect = connect
        self._doomed = None
        self._generation = self._vanished_before = 0
        self._tasks = set()
        self.flowing = asyncio.Event()
        self.flowing.set()

    def cut(self):
        """Connections that are open stay so, and carry nothing more. New ones work."""
        self._generation += 1

    def vanish(self):
        """As `cut`, but neither end even learns that the other has hung up."""
        self.cut()
        self._vanished_before = self._generation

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
                if generation < self._vanished_before:
                    continue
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
                    queue.put_nowait(
                        (
                            loop.time() + self.round_trip_s / 2 + self._chance.uniform(-self.jitter_s, self.jitter_s),
                            data,
                        )
                    )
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


@asynccontextmanager
async def linked_to_postgres(own_node, database_url, **settings):
    parts = urlsplit(database_url)
    async with link_to(unix_socket=f"{parse_qs(parts.query)['host'][0]}/.s.PGSQL.5432") as link:
        node = own_node(
            DATABASE_URL=f"postgresql://{parts.netloc}127.0.0.1:{link.port}{parts.path}?sslmode=disable", **settings
        )
        yield await asyncio.to_thread(node.start), link
