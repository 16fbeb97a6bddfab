"""Programs that the tests need from the machine. As a script, it lists the missing ones' Debian packages."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest

_NAMES = {
    "firefox-esr": ("firefox-esr", "firefox"),
    "webkit2gtk-driver": ("WebKitWebDriver",),
    "xvfb": ("Xvfb",),
    "pulseaudio": ("pulseaudio",),
}


def _find(package):
    return next(filter(None, map(shutil.which, _NAMES[package])), None)


def missing():
    return [package for package in _NAMES if not _find(package)]


def needed(package):
    if found := _find(package):
        return found
    advice = f"On Debian: apt-get install {' '.join(missing())}. To go without: scripts/test -m 'not other_browsers'"
    pytest.fail(f"{_NAMES[package][0]} isn't installed. {advice}", pytrace=False)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


if __name__ == "__main__":
    print(*missing())
