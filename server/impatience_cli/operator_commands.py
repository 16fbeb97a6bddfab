"""The operator's commands. They work beside a running server, or without one."""

import signal
from pathlib import Path
from typing import Annotated

import typer

from .options import USUAL_DATA_DIR, DataDir, exiting_on

app = typer.Typer()

AccountName = Annotated[str, typer.Argument(help="An account's name.")]


@app.command()
def reset_password(name: AccountName, data_dir: DataDir = USUAL_DATA_DIR) -> None:
    """Give an account a new random password, and end its logins and its recovery code."""
    from impatience_server.base import errors
    from impatience_server.run import operator

    with exiting_on(errors.CannotStart):
        password = operator.in_a_transaction(data_dir, lambda database: operator.reset_password(database, name))
    typer.echo(f"The new password is {password}")


@app.command()
def moderator(
    name: AccountName,
    remove: Annotated[bool, typer.Option("--remove", help="Take the role away.")] = False,
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Appoint a moderator."""
    from impatience_server.base import errors
    from impatience_server.run import operator

    with exiting_on(errors.CannotStart):
        operator.in_a_transaction(data_dir, lambda database: operator.set_moderator(database, name, not remove))
    typer.echo("They are no longer a moderator." if remove else "They are a moderator. Their queue is at /moderation.")


@app.command()
def notice(
    text: Annotated[str | None, typer.Argument(help="What to say. Without it, the present notice is printed.")] = None,
    minutes: Annotated[int | None, typer.Option(min=1, max=525_600, help="Take it down after this long.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Take the notice down now.")] = False,
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Show a notice on every page, such as a warning of maintenance."""
    from impatience_server.base import errors
    from impatience_server.players import site_notice
    from impatience_server.run import operator

    if clear and text is not None:
        raise typer.BadParameter("give either a text or --clear")
    with exiting_on(errors.CannotStart):
        if clear:
            operator.in_a_transaction(data_dir, site_notice.clear_notice)
            typer.echo("There is no notice now.")
        elif text is None:
            typer.echo(operator.in_a_transaction(data_dir, site_notice.read_notice).text or "There is no notice.")
        else:
            operator.in_a_transaction(data_dir, lambda database: operator.post_notice(database, text, minutes))
            typer.echo("The notice is up.")


@app.command()
def activity(
    days: Annotated[int, typer.Option(min=1, max=3660, help="How many UTC days, from today back.")] = 14,
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Count the players online, and each day's sign-ups and races."""
    from impatience_server.base import errors
    from impatience_server.run import operator

    with exiting_on(errors.CannotStart):
        counted = operator.in_a_transaction(data_dir, lambda database: operator.read_activity(database, days))
    typer.echo(f"Players online: {counted.online}\n\nDay (UTC)   Sign-ups     Races")
    for each in counted.days:
        typer.echo(f"{each.day}{each.sign_ups:>10}{each.races:>10}")


@app.command()
def rebuild_ratings(data_dir: DataDir = USUAL_DATA_DIR) -> None:
    """Work out every rating again from the stored races."""
    from impatience_server.base import errors
    from impatience_server.ratings import rebuilding
    from impatience_server.run import operator

    with exiting_on(errors.CannotStart):
        races = operator.in_a_transaction(data_dir, rebuilding.rebuild_ratings)
    typer.echo(f"Rebuilt the ratings from {races} races.")


@app.command()
def migrate(data_dir: DataDir = USUAL_DATA_DIR) -> None:
    """Bring the database up to this release, as a starting node would."""
    from impatience_server.base import errors
    from impatience_server.run import operator

    with exiting_on(errors.CannotStart):
        is_whole = operator.apply_migrations(data_dir)
    typer.echo(
        "The database is ready." + ("" if is_whole else " New nodes will finish once the old ones have stopped.")
    )


@app.command()
def backup(
    file: Annotated[Path, typer.Argument(help="Where to write it. An earlier backup there is replaced.")],
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Save the whole database in one file, while play goes on."""
    from impatience_server.base import errors
    from impatience_server.run.backups.saving import back_up

    _tidy_up_when_stopped()
    with exiting_on(errors.CannotStart):
        back_up(data_dir, file)
    typer.echo(f"Backed up to {file}. It holds the seeds of unfinished races: keep it private.")


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file that impatience backup made.", readable=False)],
    data_dir: DataDir = USUAL_DATA_DIR,
) -> None:
    """Load a backup into a new data directory, or an empty database."""
    from impatience_server.base import errors
    from impatience_server.run.backups import restoring

    _tidy_up_when_stopped()
    with exiting_on(errors.CannotStart, OSError):
        restoring.restore(data_dir, file)
    typer.echo(f"Restored {file}.")


def _tidy_up_when_stopped() -> None:
    """Treats SIGTERM and SIGHUP like Ctrl-C, so that no partial file or running Postgres is left behind."""
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
