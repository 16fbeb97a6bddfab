"""The version, and what the client's own distribution declares."""

import re
import tomllib
from pathlib import Path

from packaging.requirements import Requirement

from impatience_engine import __version__
from impatience_server.web.openapi.document import describe_api
from tests.rig.processes import impatience

ROOT = Path(__file__).parents[1]


def test_the_command_and_the_api_give_the_version():
    said = impatience("--version")
    assert (said.returncode, said.stdout) == (0, f"{__version__}\n")
    assert describe_api()["info"]["version"] == __version__


def test_the_version_heads_the_changelog():
    assert re.findall(r"^## (\S+)", (ROOT / "CHANGELOG.md").read_text("utf-8"), re.MULTILINE)[0] == __version__


def test_the_client_alone_asks_for_nothing_that_the_whole_does_not():
    def demands(folder):
        project = tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]
        needs = map(Requirement, project["dependencies"])
        return {project["requires-python"], *(f"{need.name}{bound}" for need in needs for bound in need.specifier)}

    assert demands(ROOT / "client") <= demands(ROOT)
