"""A node that answers each line on its standard input with its longest hold since the last one, in ms.

A hold is the processor time between two turns of the loop, so a busy machine doesn't lengthen it. Every thread's time
counts, since one that keeps the interpreter's lock stops the loop too. Watching has a cost, so it begins with the first
line.
"""

import asyncio
import os
import socket
import time

import uvloop

from impatience_server.base.logs import configure_logs
from impatience_server.base.settings import read_settings
from impatience_server.net.descriptors import raise_descriptor_limit
from impatience_server.run.node_process import run_node


class _Watch:
    def __init__(self) -> None:
        self._turned_at, self._longest_s = time.process_time(), 0.0
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(0, self._report)
        self._is_ticking = False

    def _note_turn(self) -> None:
        now = time.process_time()
        self._turned_at, self._longest_s = now, max(self._longest_s, now - self._turned_at)

    def _tick(self) -> None:
        self._note_turn()
        self._loop.call_later(0.001, self._tick)

    def _report(self) -> None:
        if not os.read(0, 1):
            self._loop.remove_reader(0)
            return
        if not self._is_ticking:
            self._is_ticking, self._turned_at = True, time.process_time()
            self._tick()
        self._note_turn()
        print(self._longest_s * 1000, flush=True)
        self._longest_s = 0


def main() -> None:
    settings = read_settings()
    assert settings.database_url
    configure_logs(settings.log_format, settings.log_level)
    raise_descriptor_limit()
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))

        def announce() -> None:
            _Watch()
            print(f"http://127.0.0.1:{listener.getsockname()[1]}", flush=True)

        uvloop.run(run_node(settings, settings.database_url, listener, announce))


if __name__ == "__main__":
    main()
