"""The shape of the browser's code."""

import re
from collections import defaultdict
from graphlib import CycleError, TopologicalSorter

import pytest

from impatience_server.base.bundle import bundled

SCRIPTS = bundled("client/web/static/js").resolve()


def imports_by_folder():
    """For each top folder, the others that it imports from, whether code or only types."""
    imported = defaultdict(set)
    for path in SCRIPTS.rglob("*.js"):
        folder = path.relative_to(SCRIPTS).parts[0]
        for relative in re.findall(r'(?:from |import ?\(?|resolve\()"(\.[^"]+\.[jt]s)"', path.read_text("utf-8")):
            imported[folder] |= {(path.parent / relative).resolve(strict=True).relative_to(SCRIPTS).parts[0]} - {folder}
    return imported


def test_the_browsers_folders_form_no_circle():
    imported = imports_by_folder()
    TopologicalSorter(imported).prepare()
    imported["engine"].add("pages")
    with pytest.raises(CycleError):
        TopologicalSorter(imported).prepare()


def test_no_script_reads_the_devices_clock():
    reading = re.compile(r"Date\.now\b|new Date\b(?!\([^)])|Temporal\.Now|timeOrigin")
    assert all(map(reading.search, ["Date.now()", "new Date()"]))
    assert [path.name for path in SCRIPTS.rglob("*.js") if reading.search(path.read_text("utf-8"))] == []
