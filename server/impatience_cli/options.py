"""What several commands share."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import platformdirs
import typer

USUAL_URL = "http://127.0.0.1:8000"
USUAL_DATA_DIR = platformdirs.user_data_path("impatience")


def _expanded(data_dir: Path) -> Path:
    try:
        return data_dir.expanduser()
    except RuntimeError:
        raise typer.BadParameter(f"{data_dir.parts[0]} is nobody's home") from None


DataDir = Annotated[Path, typer.Option(help="Where the private Postgres is, without DATABASE_URL.", callback=_expanded)]


@contextmanager
def exiting_on(*errors: type[Exception]) -> Iterator[None]:
    """Turns these errors into one line on stderr and an exit status of 1."""
    try:
        yield
    except errors as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else error
        typer.echo(f"impatience: {cause}", err=True)
        raise typer.Exit(1) from None
    except asyncio.CancelledError:
        raise typer.Exit(130) from None
