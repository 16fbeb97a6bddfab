"""Runs `impatience` in a fork of a process that has imported it and prepared its pages, which is most of a start.

Forks share the seed of `hash()`, which the nodes of the `node` and `other_node` fixtures don't.
"""

import multiprocessing
import os
import runpy
import signal
import subprocess
import sys
import threading
from multiprocessing import connection, reduction

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([f"{__package__}.preloaded"])
# A fork's exit code can be read only once, and starting a fork reads those of all the others.
_EXIT_CODES = threading.Lock()


class _Descriptor:
    """An open file that arrives in the fork as its number there."""

    def __init__(self, file):
        self._number = file.fileno()

    def __reduce__(self):
        return _detach, (reduction.DupFd(self._number),)


def _detach(duplicate):
    return duplicate.detach()


def _run(arguments, environment, stdout, stderr, new_session):
    if new_session:
        os.setsid()
    for given, standard in ((stdout, 1), (stderr, 2)):
        os.dup2(given, standard)
        os.close(given)
    # The old objects remember what kind of file they were opened on.
    sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stderr = os.fdopen(2, "w", buffering=1, errors="backslashreplace", closefd=False)
    os.environ.clear()
    os.environ.update(environment)
    sys.argv[1:] = arguments
    runpy.run_module("impatience_cli", run_name="__main__")


class Fork:
    """The part of `subprocess.Popen` that tests use."""

    def __init__(self, arguments, environment, stdout, stderr, new_session):
        self.args = arguments
        with _EXIT_CODES:
            given = (arguments, environment, _Descriptor(stdout), _Descriptor(stderr), new_session)
            self._process = _CONTEXT.Process(target=_run, args=given, daemon=True)
            self._process.start()
        self.pid = self._process.pid

    def poll(self):
        with _EXIT_CODES:
            return self._process.exitcode

    returncode = property(poll)

    def wait(self, timeout=None):
        if self.poll() is None and not connection.wait([self._process.sentinel], timeout):
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
