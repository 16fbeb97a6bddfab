import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from bench.chaos.plan import Kind, draw_plan
from bench.chaos.sabotage import Sabotage

from .rig.processes import environment


def chaos(*flags):
    """Returns its exit code, the promises that it found broken, and all that it said."""
    command = [sys.executable, "-m", "bench", "chaos", "--short", *flags]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], env=environment(), **output) as run:
        try:
            said, _ = run.communicate(timeout=220)
        except subprocess.TimeoutExpired:
            # Killing it would leave its servers running.
            run.send_signal(signal.SIGINT)
            said, _ = run.communicate()
    return run.returncode, set(re.findall(r"^BROKEN +(.+) \(\d+\)$", said, re.MULTILINE)), said


def test_the_seed_decides_the_plan_and_every_plan_has_every_fault():
    for is_short in (True, False):
        plans = [draw_plan(seed, is_short) for seed in range(20)]
        assert plans == [draw_plan(seed, is_short) for seed in range(20)]
        assert len(set(map(repr, plans))) == len(plans)
        assert all({fault.kind for wave in plan for fault in wave.faults} == set(Kind) for plan in plans)
    assert sum(len(wave.faults) for wave in draw_plan(1, False, 300)) == 300


@pytest.mark.long
def test_every_promise_outlasts_every_fault():
    code, broken, said = chaos("--seed=1")
    assert (code, broken) == (0, set()), said


@pytest.mark.long
def test_the_run_fails_when_promises_are_broken():
    code, broken, said = chaos("--seed=2", "--faults=2", *(f"--sabotage={each}" for each in Sabotage))
    assert code == 1, said
    assert broken >= {
        "Every acknowledged move is in its replay once, with its time",
        "Every replay verifies",
        "Every race ended exactly once",
        "The winner is whoever moved first on their own clock, or nobody",
        "No race was aborted needlessly",
        "The journal is empty",
        "The ratings equal a rebuild",
    }, said
