"""What a moderator is shown: everything that waits for them, or all about one player."""

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Docket, Dossier

from ..base.database import Pool
from ..players.standing import read_standing
from ..ratings.refunds import unrefunded_losses
from .cases import case_behind_ban, cases_about, waiting_cases
from .log import read_log


async def read_docket(pool: Pool, moderator_id: str) -> Docket:
    cases, count = await waiting_cases(pool, moderator_id)
    page = await read_log(pool)
    return Docket(cases, page.log, page.next, count)


async def read_dossier(pool: Pool, moderator_id: str, player: Player) -> Dossier:
    """No moderator sees the cases about themselves."""
    standing, losses = await read_standing(pool, player.id), await unrefunded_losses(pool, player.id)
    page = await read_log(pool, player_id=player.id)
    return Dossier(
        player,
        is_banned=standing.is_banned,
        is_deleted=standing.is_erased,
        is_moderator=standing.is_moderator,
        refundable_races=losses.races,
        refundable_points=losses.points,
        cases=[] if player.id == moderator_id else await cases_about(pool, player.id),
        log=page.log,
        next=page.next,
        ban_case=await case_behind_ban(pool, player.id),
    )
