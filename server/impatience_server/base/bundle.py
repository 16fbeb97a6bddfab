"""The files that ship beside the code."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]


def bundled(path: str) -> Path:
    """Finds a directory by its path in the repository. An installed wheel has a copy inside the package."""
    packed = _PACKAGE / "bundled" / path
    return packed if packed.is_dir() else _PACKAGE.parents[1] / path
