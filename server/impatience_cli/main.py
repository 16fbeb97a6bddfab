"""The commands and their flags. Each imports what it needs when it runs, so that the others start quickly."""

import asyncio
import io
import math
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from impatience_engine import BadReplay, EngineError, Replay, __version__, read_replay, verify_replay
from impatience_engine.bots import Level
from impatience_engine.replay import MAX_REPLAY_BYTES
from impatience_engine.variants import VARIANTS, find_variant

from . import operator_commands
from .options import USUAL_DATA_DIR, USUAL_URL, DataDir, exiting_on
from .systemd import notify_ready

app = typer.Typer(
    help="Race solitaire on the same deal, with a referee.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


VariantName = Annotated[str, Option(help=f"One of {', '.join(VARIANTS)}.")]
ReplayFile = Annotated[Path, Argument(help="A downloaded replay.", readable=False)]
Pace = Annotated[float, Option(min=0, max=60, help="Seconds a move, on average.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        typer.echo(__version__)
        raise typer.Exit


@app.callback()
def _before_any_command(
    version: Annotated[
        bool, Option("--version", help="Print the version.", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    pass


@app.command()
def serve(
    host: Annotated[str, Option(help="The address to listen on; 0.0.0.0 for the whole network.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 picks a free one.")] = 8000,
    data_dir: DataDir = USUAL_DATA_DIR,
    workers: Annotated[int, Option(min=1, max=64, help="Nodes on this one port; one for each core to use.")] = 1,
) -> None:
    """Run a node."""
    from impatience_server.base.errors import CannotStart
    from impatience_server.run.serve import serve as run_server

    def announce(url: str) -> None:
        typer.echo(f"Impatience is at {url}")
        notify_ready()

    with exiting_on(CannotStart):
        run_server(host.strip(), port, data_dir, workers, announce)


def _verified(file: Path) -> Replay:
    with exiting_on(BadReplay, OSError), file.open("rb") as opened:
        replay = read_replay(opened.read(MAX_REPLAY_BYTES + 1))
        verify_replay(replay)
    return replay


@app.command()
def verify(file: ReplayFile) -> None:
    """Check offline that a replay's result follows from its seed and its moves."""
    moves = sum(len(seat.moves) for seat in _verified(file).seats)
    typer.echo(f"Verified: the commitment, all {moves} moves and the result hold.")


@app.command()
def replay(
    file: ReplayFile,
    speed: Annotated[float, Option(min=0.1, max=1000, help="Times the recorded pace.")] = 1,
    at: Annotated[float | None, Option(min=0, help="Print the tables at this second, and don't play.")] = None,
    seat: Annotated[int | None, Option(min=0, help="Show only this seat, counted from 0.")] = None,
) -> None:
    """Verify a replay, and play it in the terminal."""
    from .replay import show_replay

    recorded = _verified(file)
    if seat is not None and seat >= len(recorded.seats):
        raise typer.BadParameter(f"this replay's seats are 0 to {len(recorded.seats) - 1}", param_hint="--seat")
    show_replay(recorded, speed, at, seat)


@app.command()
def solve(
    seeds: Annotated[list[str], Argument(metavar="SEED...", help="The deals.")],
    variant: VariantName = "klondike-1",
    seconds: Annotated[float, Option(help="The time limit for each seed.")] = 10,
    moves: Annotated[str, Option(help='Start from the position after these, such as "draw w>t3 t2>f".')] = "",
    as_json: Annotated[bool, Option("--json", help="Print {seed, verdict, moves}, one line a seed.")] = False,
) -> None:
    """Find a win with every card known, or prove that there is none."""
    from .solve import position_after, print_for_people, print_json

    if not 0 < seconds < math.inf:
        raise typer.BadParameter(f"expected a number above 0, but got {seconds:g}", param_hint="--seconds")
    with exiting_on(EngineError):
        positions = [(seed, position_after(variant, seed, moves)) for seed in seeds]
        (print_json if as_json else print_for_people)(positions, seconds)


@app.command()
def bot(
    url: Annotated[str, Option(envvar="IMPATIENCE_URL", help="The server.")] = USUAL_URL,
    variant: VariantName = "klondike-1",
    race: Annotated[str | None, Option(help="A room's id or link to join, in place of the queue.")] = None,
    name: Annotated[str | None, Option(help="What the bot is called.")] = None,
    pace: Pace = 0.3,
    level: Annotated[Level, Option(case_sensitive=False, help="How well it plays.")] = Level.HARD,
    save: Annotated[Path | None, Option(help="A file to save the replay in.")] = None,
    tournament: Annotated[str | None, Option(help="A tournament's id or link, to enter and play to its end.")] = None,
    code: Annotated[str | None, Option(help="The tournament's entry code, or a personal one.")] = None,
    token: Annotated[
        str | None,
        Option(envvar="IMPATIENCE_TOKEN", help="Whom to play as. The variable is more private."),
    ] = None,
) -> None:
    """Play one race, or a tournament, from the view alone."""
    from impatience_client import ClientError

    from .bot import Orders, run_bot

    if tournament is not None and (race is not None or save or not tournament.strip()):
        raise typer.BadParameter("expected an id or a link, and neither --race nor --save", param_hint="--tournament")
    if code and not tournament:
        raise typer.BadParameter("a code is for a --tournament", param_hint="--code")
    if token := (token or "").strip().lstrip("\ufeff") or None:
        if name:
            raise typer.BadParameter("a token's player already has a name", param_hint="--name")
        if not (token.isascii() and token.isprintable()):
            raise typer.BadParameter("expected a token on one line, in ASCII", param_hint="--token")

    with exiting_on(ClientError, EngineError, OSError):
        chosen_url, rules = None if url == USUAL_URL else url, find_variant(variant).name
        asyncio.run(run_bot(Orders(chosen_url, token, rules, race, tournament, code, name, pace, level, save)))


@app.command()
def demo(variant: VariantName = "klondike-1", pace: Pace = 0.05) -> None:
    """Start a throwaway server, race two bots on it, and verify the replay."""
    from impatience_client import ClientError

    from .demo import run_demo

    with exiting_on(ClientError, EngineError):
        asyncio.run(run_demo(find_variant(variant).name, pace))


app.add_typer(operator_commands.app)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="impatience")
