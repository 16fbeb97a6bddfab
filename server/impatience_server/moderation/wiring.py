from typing import Final

from ..base.steps import Holding, rows
from ..cluster.wiring import Core
from ..players.steps import JOINING, UNBAN
from ..races.ending import ENDING, JUDGING
from .cases import anonymise_cases, move_cases, reopen_holding_cases
from .flags import flag_scripts, flag_traded_wins
from .log import anonymise_log

# Nobody learns who reported them, from a signature or from the race and the time, nor which moderator acted.
_CASES: Final = {
    "reports": rows("SELECT player_id AS player, race_id AS race, note, opened_at FROM cases WHERE reporter_id = $1"),
    "cases": rows("""
        SELECT kind, opened_at::date AS day, is_open, holds_result,
               CASE WHEN reporter_id IS NULL THEN race_id END AS race,
               coalesce(regexp_replace(note, '***=' || name, '…', 'gi'), note) AS note
        FROM cases LEFT JOIN players ON players.id = reporter_id WHERE player_id = $1 ORDER BY cases.id"""),
}
_LOG: Final = {
    "moderation": rows("SELECT at, act, detail FROM moderation_log WHERE player_id = $1 ORDER BY id"),
    "acts_as_moderator": rows("SELECT at, act FROM moderation_log WHERE moderator_id = $1 ORDER BY id"),
}


def wire(core: Core) -> None:
    core.steps.add(JUDGING, flag_scripts)
    core.steps.add(ENDING, flag_traded_wins)
    core.steps.add(JOINING, move_cases)
    core.steps.add(UNBAN, reopen_holding_cases)
    core.steps.holdings += [Holding("cases", _CASES, anonymise_cases), Holding("moderation_log", _LOG, anonymise_log)]
