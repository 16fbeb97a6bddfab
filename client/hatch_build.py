"""Adds the packages that are outside this folder in a checkout. An sdist already has them inside."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EnginePackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for package in ("impatience_engine", "impatience_protocol"):
            if not Path(self.root, package).is_dir():
                build_data["force_include"][f"../engine/{package}"] = package
