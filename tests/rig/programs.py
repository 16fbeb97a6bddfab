"""The programs that tests run, and where each comes from.

As a script, it installs what it can and says what is left out. It prints folders to add to the end of PATH.
"""

import os
import platform
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest

from impatience_server.base.errors import CannotStart
from impatience_server.base.logs import configure_logs
from impatience_server.run.embedded.programs import find_postgres, find_valkey, install, locked, postgres_user

from .node_tools import ROOT, install_node_tools


class Program(NamedTuple):
    tests: str
    """Those that can't run without it."""
    debian: str = ""
    conda: str = ""
    aliases: tuple[str, ...] = ()


PROGRAMS = {
    "chromium": Program(
        "the tests in Chromium",
        debian="chromium-headless-shell fonts-liberation",
        aliases=(os.environ.get("CHROMIUM", ""), "chromium-headless-shell", "chromium-browser", "google-chrome"),
    ),
    "firefox": Program("the tests in Firefox", debian="firefox-esr", conda="firefox", aliases=("firefox-esr",)),
    "geckodriver": Program("the tests in Firefox", conda="geckodriver"),
    "WebKitWebDriver": Program("the test in WebKit", debian="webkit2gtk-driver"),
    "Xvfb": Program("the test in WebKit", debian="xvfb"),
    "pulseaudio": Program("the tests in Firefox and WebKit", debian="pulseaudio", conda="pulseaudio"),
    "pgbouncer": Program("the tests through PgBouncer", debian="pgbouncer"),
    "systemd-analyze": Program("the check of the systemd units", debian="systemd"),
    "caddy": Program("the test behind Caddy", conda="caddy"),
    "nginx": Program("the test behind nginx", conda="nginx"),
    "openssl": Program("the tests that make a certificate", debian="openssl", conda="openssl"),
    "git": Program("the tests beside an earlier release", debian="git", conda="git"),
    "curl": Program("the docs' examples in the shell", debian="curl", conda="curl"),
    "jq": Program("the docs' examples in the shell", debian="jq", conda="jq"),
}


def _on_this_machine(name):
    path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    return next(filter(None, (shutil.which(each, path=path) for each in (*PROGRAMS[name].aliases, name) if each)), None)


def _starts(program):
    """A downloaded browser may lack the machine's libraries."""
    with suppress(OSError):
        return subprocess.run([program, "--version"], capture_output=True).returncode == 0
    return False


def _playwrights_chromium():
    ask = "import playwright.sync_api as s\nwith s.sync_playwright() as p: print(p.chromium.executable_path)"
    program = subprocess.check_output([sys.executable, "-c", ask], text=True).strip()
    return program if _starts(program) else None


def _download_chromium():
    print("Downloading Playwright's Chromium", file=sys.stderr)
    command = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
    if subprocess.run(command, capture_output=True).returncode:
        print("That failed. To see why, run:", *command, file=sys.stderr)


def _from_conda(name):
    try:
        program = install(PROGRAMS[name].conda, PROGRAMS[name].conda) / name
    except CannotStart as error:
        print(error, file=sys.stderr)
        return None
    return str(program) if name != "firefox" or _starts(program) else None


@cache
def _find(name):
    if found := _on_this_machine(name):
        return found
    if name == "chromium":
        return _playwrights_chromium()
    return _from_conda(name) if PROGRAMS[name].conda else None


def _why_not(name):
    debian = PROGRAMS[name].debian
    return f"{name} is missing" + (f" (on Debian: apt-get install {debian})" if debian else "")


def needed(name):
    """The program's path. Without it the test is skipped, which `--no-skips` makes a failure."""
    return _find(name) or pytest.skip(_why_not(name))


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def _is_root_on_debian():
    with suppress(OSError):
        return os.geteuid() == 0 and platform.freedesktop_os_release()["ID"] == "debian"
    return False


def _install_debian_packages():
    with locked(ROOT / "pyproject.toml"):
        missing = [each for name in PROGRAMS if not _on_this_machine(name) for each in PROGRAMS[name].debian.split()]
        if missing:
            print("Installing Debian's", *missing, file=sys.stderr)
            options = {"env": os.environ | {"DEBIAN_FRONTEND": "noninteractive"}, "stdout": subprocess.DEVNULL}
            apt = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]
            subprocess.run([*apt, "update"], **options)
            subprocess.run([*apt, "install", "--yes", "--no-install-recommends", *missing], **options)


def _set_up():
    """Fetches everything now, so that no download counts against a test's time limit."""
    configure_logs()
    if _is_root_on_debian():
        _install_debian_packages()
    if not (_on_this_machine("chromium") or _playwrights_chromium()):
        _download_chromium()
    find_postgres(None, postgres_user())
    find_valkey()
    install("libfaketime", "libfaketime")
    install_node_tools()
    for name, program in PROGRAMS.items():
        if not _find(name):
            print(f"Leaving out {program.tests}: {_why_not(name)}.", file=sys.stderr)
    # The docs' examples and some tests call these by name.
    fetched = [_find(name) for name in ("git", "curl", "jq") if _find(name) and not _on_this_machine(name)]
    print("".join(f"{os.pathsep}{Path(program).parent}" for program in fetched))


if __name__ == "__main__":
    try:
        _set_up()
    except CannotStart as error:
        sys.exit(f"impatience: {error}")
