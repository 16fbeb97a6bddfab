"""A pytest plugin that marks the pure tests, and starts the long ones first."""

import subprocess

import pytest

from . import processes

_REAL_PARTS = {"postgres_url", "valkey", "shared_browser", "wire"}
_STARTERS = (subprocess, processes, processes.impatience, processes.Node, processes.Valkey)


def _is_pure(item):
    """It uses no fixture of a real part, and its file imports no way to start a process."""
    imports_a_starter = any(value is starter for value in vars(item.module).values() for starter in _STARTERS)
    return not imports_a_starter and _REAL_PARTS.isdisjoint(item.fixturenames)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in filter(_is_pure, items):
        item.add_marker("pure")
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    if workers > 1:
        items[:] = _with_long_tests_leading(items, workers)


def _with_long_tests_leading(items, workers):
    """xdist gives each worker an equal run of the list. A long test that starts late would end the run alone."""
    long = [item for item in items if item.get_closest_marker("long")]
    rest = [item for item in items if not item.get_closest_marker("long")]
    ordered = []
    for worker in range(workers):
        share = (len(items) - len(ordered)) // (workers - worker)
        leading = long[worker::workers]
        count = max(share - len(leading), 0)
        ordered += leading + rest[:count]
        del rest[:count]
    return ordered + rest
