"""Opening a case when a result looks suspicious. A flag asks a moderator to look, and holds the result till then."""

from collections.abc import Sequence
from typing import Final

from impatience_engine import SeatStatus
from impatience_engine.fair_play import Judgement, judge_in_steps
from impatience_engine.fair_play.arrivals import Span
from impatience_engine.packing import unpack_moves
from impatience_protocol.documents import RaceStatus

from ..base.database import Connection, Pool
from ..base.slices import paced_list
from ..races.ending import PackedMoves
from ..races.kinds import Board
from ..races.race import RaceRecord
from ..races.rows import read_moves
from ..races.seat import SeatRecord
from ..ratings.results import is_timed_clear
from .cases import open_case_on_result, open_case_on_trading

_THROWN_IN_A_DAY: Final = 5
_FEW_MOVES: Final = 15
_SOON_MS: Final = 30_000

# Finds the last day's races between two players in which the loser hardly played.
_THROWN: Final = f"""
SELECT array_agg(race_id) FROM (
    SELECT race_id FROM seats WHERE player_id = $1 AND rating IS NOT NULL ORDER BY id DESC LIMIT 50
) recent JOIN races ON races.id = race_id
WHERE ended_at > now() - interval '1 day'
  AND EXISTS (SELECT FROM seats WHERE race_id = recent.race_id AND player_id = $2)
  AND EXISTS (SELECT FROM seats WHERE race_id = recent.race_id
              AND place = 2 AND (n < {_FEW_MOVES} OR done_ms < {_SOON_MS}))
"""


async def flag_scripts(connection: Connection, race: RaceRecord, packed: PackedMoves) -> None:
    """Guests are judged too, since signing up puts their results on the boards."""
    if race.status is not RaceStatus.OVER:
        return
    for seat in race.seats:
        is_daily_result = race.kind.board is Board.DAILY and seat.status is not SeatStatus.RESIGNED and not seat.hints
        is_for_a_board = is_daily_result or is_timed_clear(race, seat)
        # A duel's ghost was judged when its run ended.
        if seat.player.bot or seat.ghost or not (is_for_a_board or race.rated):
            continue
        silences, doubts_credit = race.running.silences_of(seat), race.running.rests_on_unproved_credit(seat)
        flags, findings = await _judge(race, packed[seat.id], silences, doubts_credit)
        if flags:
            evidence = {**findings[flags[0]], "findings": findings, "result": _result_of(race, seat)}
            # A duel's run is first of one, and may yet win.
            is_rated_win = race.rated and all(other.place != 1 for other in race.seats if other is not seat)
            holds = is_for_a_board or is_rated_win
            await open_case_on_result(connection, flags[0], seat.player.id, race.id, evidence, holds=holds)


async def flag_traded_wins(connection: Connection, race: RaceRecord, _: PackedMoves) -> None:
    losers = [seat for seat in race.seats if seat.place == 2]
    if not (race.has_rated_result and any(seat.n < _FEW_MOVES or (seat.done_ms or 0) < _SOON_MS for seat in losers)):
        return
    first, second = sorted(seat.player.id for seat in race.seats)
    thrown = await connection.fetchval(_THROWN, first, second) or []
    if len(thrown) >= _THROWN_IN_A_DAY and race.id in thrown:
        for player_id, rival_id in ((first, second), (second, first)):
            await open_case_on_trading(connection, player_id, rival_id, race.id, thrown)


async def evidence_for_report(pool: Pool, race: RaceRecord, seat: SeatRecord) -> dict[str, object]:
    """What the replay of a reported race says. Pace is left out: our own faults, which excuse it, aren't kept."""
    if race.status is not RaceStatus.OVER or race.hides_figures_from(None):
        return {}
    findings = (await _judge(race, (await read_moves(pool, [seat]))[seat.id])).findings
    findings.pop("pace", None)
    return {"findings": findings, "result": _result_of(race, seat)}


async def _judge(
    race: RaceRecord, packed: bytes, silences: Sequence[Span] = (), doubts_credit: bool = False
) -> Judgement:
    steps = judge_in_steps(race.variant, race.seed, unpack_moves(packed), silences, doubts_credit)
    judgement = (await paced_list(steps))[-1]
    assert judgement
    return judgement


def _result_of(race: RaceRecord, seat: SeatRecord) -> dict[str, object]:
    return {"variant": race.variant, "origin": race.origin, "peak": seat.peak, "time_ms": seat.time_ms}
