"""The files that ship beside the code."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent


def bundled(path: str) -> Path:
    """A directory by its path in the repository. A wheel carries a copy inside the package."""
    packed = _PACKAGE / "bundled" / path
    return packed if packed.is_dir() else _PACKAGE.parents[1] / path
