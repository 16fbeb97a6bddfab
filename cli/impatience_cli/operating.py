"""The operator's commands. They work beside a running server, or without one."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from .options import USUAL_DATA_DIR, DataDir, one_line_for

app = typer.Typer()

AccountName = Annotated[str, typer.Argument(help="An account's name.")]


@app.command()
def reset_password(name: AccountName, data_dir: DataDir = USUAL_DATA_DIR) -> None:
    """Give an account a new random password, and end its logins."""
    from impatience_server import errors, operating

    with one_line_for(errors.CannotStart):
        password = operating.in_a_transaction(data_dir, lambda database: operating.reset_password(database, name))
    typer.echo(f"The new password is {password}")


@app.command()
def moderator(
    name: AccountName,
    remove: Annotated[bool, typer.Option("--remove", help="Take the role away.")] = False,
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Appoint a moderator."""
    from impatience_server import errors, operating

    with one_line_for(errors.CannotStart):
        operating.in_a_transaction(data_dir, lambda database: operating.set_moderator(database, name, not remove))
    typer.echo("They are no longer a moderator." if remove else "They are a moderator. Their queue is at /moderation.")


@app.command()
def rebuild_ratings(data_dir: DataDir = USUAL_DATA_DIR) -> None:
    """Work out every rating again from the stored races."""
    from impatience_server import errors, operating
    from impatience_server.ratings import keeping

    with one_line_for(errors.CannotStart):
        typer.echo(f"Rebuilt the ratings from {operating.in_a_transaction(data_dir, keeping.rebuild_ratings)} races.")


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it. An earlier backup there is replaced.")],
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Save the whole database in one file, while play goes on."""
    from impatience_server import errors
    from impatience_server.backups.saving import back_up

    _tidy_up_when_stopped()
    with one_line_for(errors.CannotStart):
        back_up(data_dir, file)
    typer.echo(f"Backed up to {file}. It holds the seeds of unfinished races: keep it private.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that impatience backup made.", readable=False)],
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Load a backup into a new data directory, or an empty database."""
    from impatience_server import errors
    from impatience_server.backups import restoring

    _tidy_up_when_stopped()
    with one_line_for(errors.CannotStart, OSError):
        restoring.restore(data_dir, file)
    typer.echo(f"Restored {file}.")


def _tidy_up_when_stopped() -> None:
    """As on Ctrl-C, so that no draft is left, nor a private Postgres running."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
