"""What only the organiser can do. Each act is logged."""

from typing import Final

from impatience_engine import tournaments as engine
from impatience_engine.tournaments import CannotCorrect, Dependent, Match, MatchStatus
from impatience_protocol.tournaments import TournamentStatus

from ...base.database import Pool
from ...base.errors import Code, Refusal
from ...base.ids import no_such, read_number
from ...base.limits import MAX_ORGANISER_ACTS
from ...players.store import read_players
from ..accounts import withdraw_the_barred
from ..change import TournamentChange
from ..entering.entries import require_entrant
from ..record import TournamentRecord
from ..running.cut import bracket_under_way

_NOT_ORGANISER: Final = "only the tournament's organiser can do that"


def require_organiser(tournament: TournamentRecord, player_id: str) -> None:
    if player_id not in tournament.organisers:
        raise Refusal(Code.NOT_ORGANISER, _NOT_ORGANISER)


async def event_run_by(pool: Pool, stage_id: str, player_id: str) -> str:
    """The id of the event's first stage, for one of its organisers. It takes no lock."""
    row = await pool.fetchrow("SELECT event_id, organisers FROM stages WHERE id = $1", stage_id)
    if row is None:
        raise no_such("tournament", stage_id)
    if player_id not in row["organisers"]:
        raise Refusal(Code.NOT_ORGANISER, _NOT_ORGANISER)
    return str(row["event_id"])


async def remove(change: TournamentChange, player_id: str) -> None:
    change.require_unfinished()
    await require_entrant(change, player_id)
    await change.connection.execute(
        "UPDATE entrants SET removed = true WHERE tournament_id = $1 AND player_id = $2",
        change.tournament.id,
        player_id,
    )
    if change.tournament.event:
        engine.withdraw(change.event, player_id)
    change.reasons[player_id] = ("removed", None)
    await log_act(change, "removed", player=player_id)


async def seed(change: TournamentChange, player_ids: list[str]) -> None:
    """Seed these players first, in this order. The other entrants follow in the order that they had."""
    change.require_open()
    if change.tournament.terms.seeding != "organiser":
        raise Refusal(
            Code.NOT_RUNNING, f"this tournament's seeding is {change.tournament.terms.seeding}, not organiser"
        )
    rows = await change.connection.fetch(
        "SELECT player_id FROM entrants WHERE tournament_id = $1 AND NOT removed ORDER BY position",
        change.tournament.id,
    )
    entered = [player_id for (player_id,) in rows]
    if strangers := set(player_ids) - set(entered):
        raise Refusal(Code.NOT_ENTERED, f"player {min(strangers)} is not entered in this tournament")
    order = list(dict.fromkeys(player_ids + entered))
    # The new positions are negative, so that anyone who enters later comes after them.
    await change.connection.execute(
        """UPDATE entrants SET position = seed - $3 FROM unnest($2::text[]) WITH ORDINALITY AS seeds (id, seed)
           WHERE tournament_id = $1 AND player_id = seeds.id""",
        change.tournament.id,
        order,
        len(order) + 1,
    )
    await log_act(change, "seeded")


async def pause(change: TournamentChange, is_paused: bool) -> None:
    if change.tournament.status is not TournamentStatus.RUNNING:
        raise Refusal(Code.NOT_RUNNING, "only a running tournament can be paused")
    if change.tournament.paused != is_paused:
        change.tournament.paused = is_paused
        if is_paused:
            engine.take_back_calls(change.event, await change.note_deals(list(change.live_races())))
        await log_act(change, "paused" if is_paused else "resumed")


async def feature(change: TournamentChange, typed_match: str | None) -> None:
    """It decides nothing, and so is the one act that isn't logged."""
    match_id = None if typed_match is None else read_match(change, typed_match)
    change.tournament.featured = None if match_id is None else str(match_id)
    statement = "UPDATE tournaments SET featured_match = $2 WHERE id = $1"
    await change.connection.execute(statement, change.tournament.id, match_id)


def read_match(change: TournamentChange, typed: str) -> int:
    event, match_id = change.event, read_number(typed, "match")
    if match_id >= len(event.matches) or event.matches[match_id].is_hidden:
        raise no_such("match", typed)
    return match_id


async def correct(change: TournamentChange, typed_match: str, winner: str | None) -> None:
    """Award a match, or with no winner, have it played again."""
    event, match_id = change.event, read_match(change, typed_match)
    if change.now >= change.tournament.expires_at:
        raise Refusal(Code.CANNOT_CORRECT, "this tournament is too old to be corrected")
    await change.note_deals(list(change.live_races()))
    await _refuse_if_bracket_was_dealt(change)
    match = event.matches[match_id]
    later = event.matches[match_id + 1 :] if change.tournament.format.traits.has_rounds else []
    begun = [(each, list(each.players)) for each in later if each.status is not MatchStatus.PENDING]
    try:
        if winner:
            engine.award(event, match_id, winner)
        else:
            engine.replay(event, match_id)
    except Dependent as error:
        raise await _depended_on(change, event.matches[error.match_id]) from None
    except CannotCorrect as error:
        raise Refusal(Code.CANNOT_CORRECT, str(error)) from None
    change.is_corrected = True
    await withdraw_the_barred(change)  # A finished event didn't withdraw them, and it may be running again.
    for each, were_in_it in begun:
        if each.status is MatchStatus.PENDING or each.id >= len(event.matches):
            change.reasons |= dict.fromkeys(filter(None, were_in_it), ("unpaired", None))
    change.explain("awarded_to_rival" if winner else "replayed", match)
    if winner:
        change.reasons[winner] = ("awarded", match)
    await log_act(change, "awarded" if winner else "replayed", winner, match_id)


async def _refuse_if_bracket_was_dealt(change: TournamentChange) -> None:
    """The bracket of a cut rests on every result of the event that fed it."""
    if bracket := await bracket_under_way(change):
        for match in bracket.event.matches:
            if match.has_begun:
                raise await _depended_on(change, match, bracket.tournament.id)


async def _depended_on(change: TournamentChange, match: Match, bracket_id: str | None = None) -> Refusal:
    players = await read_players(change.connection, list(filter(None, match.players)))
    names = " and ".join(sorted(player.name for player in players.values()))
    where = f" of the bracket {bracket_id}" if bracket_id else ""
    message = f"match {match.id}{where}, between {names}, depends on this result and has been dealt"
    return Refusal(Code.DEPENDED_ON, message, match=str(match.id), tournament=bracket_id)


async def log_act(change: TournamentChange, act: str, player: str | None = None, match: int | None = None) -> None:
    statement = "SELECT count(*) FROM tournament_log WHERE tournament_id = $1 AND entry->>'act' <> 'moved'"
    if act != "resumed" and await change.connection.fetchval(statement, change.tournament.id) >= MAX_ORGANISER_ACTS:
        raise Refusal(
            Code.TOO_MANY_ACTS,
            f"a tournament's log holds {MAX_ORGANISER_ACTS} acts: let it run, or cancel it",
            limit=MAX_ORGANISER_ACTS,
        )
    await change.log(act, player, match)
