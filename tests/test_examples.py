"""Each Python and shell example in the docs runs as it is written, against a real node.

An example that can't has `<!-- not run: the reason -->` on the line before it.
"""

import asyncio
import json
import os
import re
import shlex
import signal
import sys
import textwrap
from contextlib import suppress
from typing import NamedTuple

import pytest

from tests.rig.events import attending, organise, reaches
from tests.rig.manual import PAGES, ROOT
from tests.rig.processes import IMPATIENCE, environment

_BLOCK = re.compile(r"^(?: *<!-- not run: ([^\n]+) -->\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
_RUNNERS = {"python": [sys.executable, "-c"], "sh": ["bash", "-euo", "pipefail", "-c"]}
_NOT_PROGRAMS = {"", "json", "toml", "sql", "html", "js", "css", "text"}


class Example(NamedTuple):
    place: str
    language: str
    code: str
    excuse: str | None


def examples_in(page):
    text = page.read_text("utf-8")
    for block in _BLOCK.finditer(text):
        line = text.count("\n", 0, block.start(3))
        yield Example(f"{page.relative_to(ROOT)}:{line}", block[2], textwrap.dedent(block[3]), block[1])


EXAMPLES = [example for page in PAGES for example in examples_in(page)]
RUNNABLE = [example for example in EXAMPLES if example.language in _RUNNERS and not example.excuse]


def test_no_example_is_overlooked():
    assert 2 * len(EXAMPLES) == sum(page.read_text("utf-8").count("```") for page in PAGES)
    assert {example.language for example in EXAMPLES} <= _RUNNERS.keys() | _NOT_PROGRAMS
    assert {example.language for example in RUNNABLE} == _RUNNERS.keys()


async def run(example, folder, settings):
    code = example.code.replace("http://127.0.0.1:8000", settings["IMPATIENCE_URL"])
    for name in ("TOURNAMENT_ID", "RACE_ID", "PLAYER_ID", "TOKEN", "NAME"):
        code = re.sub(rf"\b{name}\b", settings.get(f"EXAMPLE_{name}", name), code)
    env = environment(**settings, PATH=f"{folder / 'scripts'}:{os.environ['PATH']}", no_proxy="*")
    process = await asyncio.create_subprocess_exec(
        *_RUNNERS[example.language], code, cwd=folder, env=env, stdout=-1, stderr=-2, start_new_session=True
    )
    try:
        printed, _ = await process.communicate()
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == 0, printed.decode()
    assert printed, "an example should show something"


@pytest.fixture
def folder(tmp_path):
    """The reader's working directory, with a replay in it. Its bots don't pause between moves."""
    (tmp_path / "replay.json").write_bytes((ROOT / "tests/stored/v1/vegas.json").read_bytes())
    command = tmp_path / "scripts/impatience"
    command.parent.mkdir()
    hurry = 'case $1 in bot | demo) set -- "$@" --pace 0;; esac'
    command.write_text(f'#!/bin/sh\n{hurry}\nexec {shlex.join(IMPATIENCE)} "$@"\n')
    command.chmod(0o755)
    return tmp_path


async def be_the_rival(wire, node):
    """Waits in the queue as a bot, and resigns."""
    rival = await wire.guest(node, bot=True)
    lobby = await wire.socket(node, "/ws/lobby", rival)
    await lobby.send("seek", variant="klondike-1")
    # The example may run other commands first, for longer than `until` waits.
    while (message := json.loads(await lobby.connection.recv()))["t"] != "matched":
        assert message["t"] == "seeking", message
    racer = await wire.seat(node, message["race"], rival)
    await racer.send("ready")
    await racer.until("start")
    await racer.send("resign")
    await racer.until("end")


async def hold_the_tournament(wire, node, path, organiser, rival):
    await reaches(wire, node, path, lambda event: event["entrant_count"] == 2)
    async with attending(wire, [node], [rival]):
        await wire.post(node, f"{path}/start", organiser)
        await reaches(wire, node, path)


@pytest.mark.parametrize("example", RUNNABLE, ids=lambda example: example.place)
async def test_an_example_runs(example, folder, wire, node, own_node):
    """Words in capitals stand for the reader's own ids, and are filled in."""
    others, code = [], example.code
    if "seek(" in code or re.search(r"impatience bot (?!.*--(race|tournament))", code):
        # Nobody else may be in this queue.
        node = await asyncio.to_thread(own_node().start)
        others.append(be_the_rival(wire, node))
    race_id, racer = await wire.race(node)
    await racer.send("stop")
    await racer.until("end")
    ids = {"RACE_ID": race_id, "PLAYER_ID": racer.who["id"], "TOKEN": racer.who["token"]}
    if "NAME" in code:
        ids["NAME"] = shlex.quote((await wire.account(node))["name"])
    if "TOURNAMENT_ID" in code:
        path, organiser, [rival] = await organise(wire, node, 1)
        ids["TOURNAMENT_ID"] = path.split("/")[-1]
        if "enter(" in code or "--tournament" in code:
            others.append(hold_the_tournament(wire, node, path, organiser, rival))
    settings = {"IMPATIENCE_URL": node.url, "DATABASE_URL": node.database_url}
    await asyncio.gather(run(example, folder, settings | {f"EXAMPLE_{k}": v for k, v in ids.items()}), *others)
