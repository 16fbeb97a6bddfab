"""Installing an earlier release from the repository's history, and upgrading it as an operator would."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from typing import Final

ROOT: Final = Path(__file__).parents[1]
FIRST: Final = "5ce2f07"
SECOND: Final = "b1e357f"


def is_in_history(commit: str) -> bool:
    return subprocess.run(["git", "cat-file", "-e", commit], cwd=ROOT, capture_output=True).returncode == 0


def install_release(commit: str, home: Path) -> Path:
    """Returns the Python of a new environment. It borrows this one's libraries, which is quicker."""
    venv.create(home / "environment", symlinks=True)
    [packages] = home.glob("environment/lib/python*/site-packages")
    borrowed = home / "libraries"
    borrowed.mkdir()
    for each in Path(sysconfig.get_path("purelib")).iterdir():
        if "impatience" not in each.name:
            (borrowed / each.name).symlink_to(each)
    (packages / "borrowed.pth").write_text(str(borrowed))
    subprocess.run(
        ["git", "archive", f"--output={home}/release.tar", "--prefix=release/", commit], cwd=ROOT, check=True
    )
    _pip_install(python := home / "environment/bin/python", str(home / "release.tar"))
    return python


def upgrade(python: Path) -> None:
    _pip_install(python, "--upgrade", str(ROOT))


def _pip_install(python: Path, *arguments: str) -> None:
    options = ["--quiet", "--disable-pip-version-check", "--no-compile", "--no-build-isolation"]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, "install", *options, *arguments], check=True)
