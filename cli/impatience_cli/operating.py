"""The operator's commands. They work beside a running server, or without one."""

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
