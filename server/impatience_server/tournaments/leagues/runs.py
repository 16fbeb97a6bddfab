"""The runs of a league's matches: asking for one, and what follows when it ends."""

from typing import Final

from msgspec.structs import replace

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import Leg, Match, MatchStatus
from impatience_engine.variants import VARIANTS
from impatience_protocol.documents import Player, RaceStatus

from ...base.database import Connection
from ...base.errors import Code, Refusal
from ...cluster.deadlines import AT_ONCE
from ...cluster.lineage import Setback
from ...races.apart import disown_runs, new_result, open_runs
from ...races.creation import new_race
from ...races.dealing import share_deal
from ...races.kinds import Origin
from ...races.race import RaceRecord
from ...races.rows import insert_race, lock_race, read_race, read_races
from ...races.secrecy import Seal
from ...races.setbacks import void_races
from ..change import TournamentChange
from ..record import IS_LEAGUE
from ..running.calls import billing_of

_SEALED: Final = f"""
SELECT id, started_at, tournament_id FROM races WHERE seal = '{Seal.MATCH}'
AND tournament_id = ANY(array(SELECT id FROM tournaments WHERE status = 'running' AND {IS_LEAGUE}))
"""
_WAKE: Final = f"""
INSERT INTO tournament_deadlines SELECT stage, {AT_ONCE}, run FROM unnest($1::text[], $2::text[]) runs (stage, run)
"""


async def ask_for_run(change: TournamentChange, match: Match, player: Player) -> RaceRecord:
    """Returns the player's race on their next deal. Until that is dealt or called off, it is the same each time."""
    number, leg = _leg_to_race(change, match, player.id)
    change.has_touched_runs = True
    side, tournament, terms = match.players.index(player.id), change.tournament, change.tournament.terms
    if run_id := leg.runs[side]:
        if (run := await read_race(change.connection, run_id)).started_at:
            raise Refusal(Code.ALREADY_RACING, f"you have been dealt this deal in race {run_id}: finish that first")
        return run
    if tournament.paused:
        raise Refusal(Code.NOT_RUNNING, "this tournament is paused, and so is the match's window")
    if change.now >= tournament.due_at(match):
        raise Refusal(Code.MATCH_NOT_OPEN, "this match's window has closed")
    run = new_race(
        Origin.LEAGUE,
        VARIANTS[terms.variant],
        change.now,
        [player],
        tournament_id=tournament.id,
        billing=replace(billing_of(change.event, match), wins=[match.wins[side]], deal=number),
        seal=Seal.MATCH,
        deal_of=leg.runs[1 - side],
        **{name: getattr(terms, name) for name in ("rated", "deal", "time_limit_s", "countdown_s")},
    )
    await share_deal(change.connection, run)
    await insert_race(change.connection, run)
    leg.runs[side] = run.id
    return run


def require_open_match(change: TournamentChange, match: Match) -> None:
    if change.tournament.terms.window_s is None:
        raise Refusal(Code.NOT_RUNNING, "this tournament has no window_s, so its players are called to their races")
    if match.status is not MatchStatus.RUNNING:
        state = "is over" if match.status is MatchStatus.OVER else "hasn't opened yet"
        raise Refusal(Code.MATCH_NOT_OPEN, f"this match {state}")


def _leg_to_race(change: TournamentChange, match: Match, player_id: str) -> tuple[int, Leg]:
    if player_id not in match.players:
        raise Refusal(Code.NOT_YOUR_RACE, "only a match's own players can play it")
    require_open_match(change, match)
    if (following := engine.next_leg(match, player_id)) is None:
        raise Refusal(Code.ALREADY_PLAYED, "you have played your side of this match")
    return following


async def refuse_to_abandon_rated_runs(change: TournamentChange, player_id: str) -> None:
    """Otherwise a player could withdraw after a bad run, and lose no points for it."""
    if not change.tournament.terms.rated:
        return
    matches = [match for match in change.runs_in_open_matches().values() if player_id in match.players]
    run_ids = {leg.runs[match.players.index(player_id)] for match in matches for leg in match.legs}
    for run_id in sorted(filter(None, run_ids)):
        await lock_race(change.connection, run_id)
        if (await read_race(change.connection, run_id)).started_at:
            advice = (
                "your rated run awaits its result: withdraw once your rival has raced its deal, or the match is due"
            )
            raise Refusal(Code.RUN_AWAITS_RESULT, advice)


def take_league_run(change: TournamentChange, run: RaceRecord) -> None:
    """Counts a run that has ended, unless its match no longer wants it."""
    change.has_touched_runs = True
    if not run.status.is_final:
        return
    change.awaited_races.pop(run.id, None)
    if (match := change.sealed_runs.get(run.id)) is None or all(run.id not in leg.runs for leg in match.legs):
        return
    if run.started_at is None:
        engine.run_called_off(match, run.id)
    elif run.status is RaceStatus.ABORTED or run.is_void:
        engine.run_spoiled(match, run.id)
        change.explain("spoiled", match)
    else:
        engine.run_finished(change.event, match, run.id)


async def race_finished_runs(change: TournamentChange, match: Match) -> None:
    """Once both have raced the match's next deal, makes the race that places them. Its result comes like any other."""
    if match.live_race or not all(match.legs[0].done):
        return
    runs = await read_races(change.connection, [run_id for run_id in match.legs.pop(0).runs if run_id])
    result = await new_result(change.connection, runs, change.now)
    result.listed = not change.tournament.terms.private
    result.billing = replace(billing_of(change.event, match), deal=match.races_counted + 1)
    await insert_race(change.connection, result)
    engine.race_started(change.event, match.id, result.id)
    change.results_of_runs |= {run.id: result.id for run in runs}
    change.changed_races.append(result.id)


async def unseal_spent_runs(change: TournamentChange) -> None:
    """Opens the runs of the deals that nobody will race any more, whatever the reason."""
    if spent := change.sealed_runs.keys() - change.runs_in_open_matches().keys():
        change.published |= await open_runs(change.connection, {run: change.results_of_runs.get(run) for run in spent})
        change.changed_races += spent


async def withdraw_league_deals(connection: Connection, setback: Setback) -> None:
    """A rival may have been dealt any run's deal in time that the database has lost, so each of those is replaced.

    An undealt run is called off in any case, since it can't be given a new seed as other undealt races are.
    """
    runs = [run for run in await connection.fetch(_SEALED) if setback.has_lost_time or run["started_at"] is None]
    run_ids = [run["id"] for run in runs]
    await void_races(connection, run_ids)
    await disown_runs(connection, run_ids)
    await connection.execute(_WAKE, [run["tournament_id"] for run in runs], run_ids)
