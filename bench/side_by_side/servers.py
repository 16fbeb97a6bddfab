"""Starting each of the servers that are compared."""

import json
import os
import shutil
import subprocess
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from impatience_server.run.embedded.programs import install

from ..driver import Racer, seat_racers
from ..games import Script
from ..stage import stage
from .racers import seat_on_boardgame, seat_on_colyseus

_PEERS = Path(__file__).parents[1] / "peers"


class Running(NamedTuple):
    url: str
    process: psutil.Process
    postgres_cpu_s: Callable[[], float] = lambda: 0.0


class Contender(NamedTuple):
    name: str
    start: Callable[[], AbstractContextManager[Running]]
    seat: Callable[[str, int, list[Script]], Awaitable[list[Racer]]]


def contenders() -> list[Contender]:
    """Impatience, Colyseus and boardgame.io, in that order."""
    node = _install_peers()
    versions = json.loads((_PEERS / "package.json").read_text())["dependencies"]
    return [
        Contender("Impatience", _impatience, seat_racers),
        Contender(f"Colyseus {versions['@colyseus/core']}", partial(_peer, node, "colyseus.js"), seat_on_colyseus),
        Contender(f"boardgame.io {versions['boardgame.io']}", partial(_peer, node, "boardgame.js"), seat_on_boardgame),
    ]


def _install_peers() -> Path:
    """Returns the Node.js that runs them."""
    npm = shutil.which("npm")
    programs = Path(npm).parent if npm else install("nodejs", "nodejs")
    wanted, installed = _PEERS / "package-lock.json", _PEERS / "node_modules" / ".installed"
    if not installed.exists() or installed.read_bytes() != wanted.read_bytes():
        path = f"{programs}{os.pathsep}{os.environ['PATH']}"
        command = [str(programs / "npm"), "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
        subprocess.run(command, cwd=_PEERS, env=os.environ | {"PATH": path}, stdout=subprocess.DEVNULL, check=True)
        shutil.copy(wanted, installed)
    return Path(shutil.which("node") or programs / "node")


@contextmanager
def _impatience() -> Iterator[Running]:
    with stage() as ready:
        yield Running(ready.url, ready.server, ready.postgres_cpu_s)


@contextmanager
def _peer(node: Path, script: str) -> Iterator[Running]:
    # Outside production, boardgame.io checks after every move that the state can be serialised.
    settings = {"NODE_ENV": "production", "PATH": os.environ["PATH"]}
    with subprocess.Popen([node, script], cwd=_PEERS, env=settings, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            url = next((line.strip() for line in server.stdout if line.startswith("http://")), None)
            if not url:
                raise RuntimeError(f"{script} exited before it listened")
            yield Running(url, psutil.Process(server.pid))
        finally:
            server.kill()
