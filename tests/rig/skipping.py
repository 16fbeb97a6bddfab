"""A pytest plugin that names every test that was left out, or with `--no-skips` fails it."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="Fail any test that would be left out.")


def _reason(report):
    return report.longrepr[2].removeprefix("Skipped: ")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("no_skips") and not hasattr(report, "wasxfail"):
        report.outcome, report.longrepr = "failed", f"No test may be left out, but {_reason(report)}"
    return report


def pytest_terminal_summary(terminalreporter):
    tests_by_reason = {}
    for report in terminalreporter.stats.get("skipped", []):
        tests_by_reason.setdefault(_reason(report), []).append(report.nodeid)
    for reason, tests in tests_by_reason.items():
        terminalreporter.line(f"Left out, because {reason}:", yellow=True)
        for test in sorted(tests):
            terminalreporter.line(f"    {test}")
