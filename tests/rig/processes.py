import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import asynccontextmanager

import asyncpg

from bench.services import free_port
from impatience_server.run.embedded.programs import find_valkey

from .forked import Fork

IMPATIENCE = [sys.executable, "-m", "impatience_cli"]
ORDINARY_ROLE = "tenant"
_OUR_SETTINGS = ("DATABASE_URL", "REDIS_URL", "IMPATIENCE_")
# Shedding would come on with the rate limits, and refuse races whenever other tests keep the machine busy.
_TURNED_OFF = ("IMPATIENCE_RATE_LIMITS", "IMPATIENCE_SHED_LOAD", "IMPATIENCE_WORKER")


def environment(**settings):
    return {name: value for name, value in os.environ.items() if not name.startswith(_OUR_SETTINGS)} | settings


def _start(arguments, settings, stdout, stderr, may_fork=True, python=None):
    """A setting that isn't ours, such as LD_PRELOAD, may only take effect in a new interpreter."""
    # Linux shares the processor between sessions first. In the tests' own, a worker's low priority would starve it.
    new_session = settings.get("IMPATIENCE_WORKER") == "on"
    if may_fork and not python and all(name.startswith((*_OUR_SETTINGS, "XDG_")) for name in settings):
        return Fork(arguments, environment(**settings), stdout, stderr, new_session)
    return subprocess.Popen(
        [python or sys.executable, *IMPATIENCE[1:], *arguments],
        env=environment(**settings),
        stdout=stdout,
        stderr=stderr,
        start_new_session=new_session,
    )


def impatience(*arguments, **settings):
    """Run a command to its end."""
    with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
        process = _start([*map(str, arguments)], settings, stdout, stderr)
        try:
            process.wait(120)
        finally:
            process.kill()
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(arguments, process.returncode, stdout.read(), stderr.read())


async def create_database(postgres_url):
    """Returns its URL for an ordinary role that owns it, which is all that a provider gives."""
    name = f"test_{uuid.uuid4().hex}"
    await query(postgres_url, f"CREATE DATABASE {name} OWNER {ORDINARY_ROLE}")
    return postgres_url.replace("/postgres?", f"/{name}?").replace("//impatience:", f"//{ORDINARY_ROLE}:")


async def query(database_url, statement, *arguments):
    connection = await asyncpg.connect(database_url)
    try:
        return await connection.fetch(statement, *arguments)
    finally:
        await connection.close()


class Node:
    """An `impatience serve` process. `may_fork` starts it sooner: see `forked.py`. `python` is another install's."""

    def __init__(self, log_dir, *flags, may_fork=False, python=None, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.database_url = settings.get("DATABASE_URL")
        self._may_fork, self._python = may_fork, python
        self._arguments = ["serve", "--port", str(self.port), *map(str, flags)]
        self._settings = dict.fromkeys(_TURNED_OFF, "off") | settings
        self._log = log_dir / f"node-{self.port}.log"
        self.process = None

    @property
    def log(self):
        return self._log.read_text()

    def launch(self):
        reading, writing = os.pipe()
        self._output = os.fdopen(reading, "rb")
        with os.fdopen(writing, "wb") as output, self._log.open("a") as log:
            self.process = _start(self._arguments, self._settings, output, log, self._may_fork, self._python)
        return self

    def wait_until_up(self):
        with self._output as output:
            assert self.url.encode() in output.readline(), self.log
        return self

    def start(self):
        return self.launch().wait_until_up()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._output.close()

    def stop(self, how=signal.SIGTERM):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.send_signal(how)
            assert self.process.wait(60) == 0, self.log

    def forget_log(self):
        """For a test that has checked the error that it caused."""
        self._log.write_text("")

    def assert_log_is_clean(self):
        assert "Traceback" not in self.log, self.log
        assert "[error" not in self.log.lower(), self.log

    async def sql(self, statement, *arguments):
        return await query(self.database_url, statement, *arguments)

    @asynccontextmanager
    async def transaction(self):
        connection = await asyncpg.connect(self.database_url)
        try:
            async with connection.transaction():
                yield connection
        finally:
            await connection.close()

    async def pass_event_time(self, event_id, seconds):
        """Move an event's start and deadlines into the past. Returns its version."""
        async with self.transaction() as connection:
            # A change under way would otherwise write the old start back, or deadlock with this.
            await connection.execute("SELECT lock_event($1)", event_id)
            return await connection.fetchval(
                """WITH due AS (UPDATE tournament_deadlines SET due_at = due_at - $2 * interval '1 s'
                                WHERE tournament_id = $1)
                   UPDATE tournaments SET started_at = started_at - $2 * interval '1 s', terms = CASE
                       WHEN started_at IS NULL AND terms->>'starts_at' IS NOT NULL THEN terms || jsonb_build_object(
                           'starts_at', (terms->>'starts_at')::timestamptz - $2 * interval '1 s')
                       ELSE terms END
                   WHERE id = $1 RETURNING version""",
                event_id,
                seconds,
            )

    async def pass_time(self, race_id, seconds):
        """Move a race's stored times into the past, so that a long deadline needn't be waited for."""
        async with self.transaction() as connection:
            # In the server's order of locks, and so that its newest deadline is moved too.
            await connection.execute("SELECT FROM races WHERE id = $1 FOR NO KEY UPDATE", race_id)
            # A node's pause during an earlier test would now fall within the race, and put off its deadlines.
            await connection.execute(
                """DELETE FROM node_faults WHERE node_id IN (SELECT id FROM nodes)
                   AND ended < (SELECT created_at FROM races WHERE id = $1)""",
                race_id,
            )
            await connection.execute(
                """WITH race AS (UPDATE races SET started_at = started_at - $2 * interval '1 s',
                                                  waits_until = waits_until - $2 * interval '1 s' WHERE id = $1),
                        seat AS (UPDATE seats SET away_since = away_since - $2 * interval '1 s' WHERE race_id = $1)
                   UPDATE deadlines SET due_at = due_at - $2 * interval '1 s' WHERE race_id = $1""",
                race_id,
                seconds,
            )


class Valkey:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}"

    def start(self):
        command = [find_valkey(), "--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.02)
        raise AssertionError("Valkey didn't start")

    def kill(self):
        self.process.kill()
        self.process.wait()


def assert_one_line(result, cause):
    assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1), result.stderr
    assert cause in result.stderr
