from functools import partial
from typing import Final

from ..base.steps import Holding, rows
from ..cluster.outages import POLL_S
from ..cluster.wiring import Core
from .accounts import release_names
from .blocks import copy_blocks, forget_blocks
from .follows import copy_follows, forget_followers, forget_follows
from .identity import Identity
from .preferences import forget_preferences
from .revocations import Reason, forget_old_revocations
from .site_notice import NoticeCache
from .steps import JOINING, LEAVING
from .store import Players
from .tokens import revoke_tokens, set_tokens_aside

_OWN_ROW: Final = """SELECT row_to_json(own) FROM (
    SELECT id, name, bot, account, moderator, banned, created_at, signed_up_at FROM players WHERE id = $1) own"""
_HOLDINGS: Final = [
    Holding(
        "players",
        {"player": _OWN_ROW, "bots": rows("SELECT id, name, created_at FROM players WHERE owner_id = $1")},
        "The row stays, without a name, for the races that others had with them.",
    ),
    Holding("name_keys", {"name_keys": "SELECT array(SELECT key FROM name_keys WHERE player_id = $1)"}, release_names),
    Holding(
        "tokens revocations",
        {
            "logins": rows("SELECT created_at, used_at FROM tokens WHERE player_id = $1"),
            "ended_logins": rows("SELECT revoked_at, reason FROM revocations WHERE player_id = $1"),
        },
        partial(revoke_tokens, reason=Reason.DELETED),
    ),
    Holding(
        "preferences",
        {"preferences": "SELECT coalesce((SELECT chosen FROM preferences WHERE player_id = $1), '{}')"},
        forget_preferences,
    ),
    Holding("blocks", {"blocked": "SELECT array(SELECT blocked_id FROM blocks WHERE player_id = $1)"}, forget_blocks),
    Holding(
        "follows", {"follows": "SELECT array(SELECT followed_id FROM follows WHERE player_id = $1)"}, forget_follows
    ),
]


def wire(core: Core) -> tuple[Players, Identity, NoticeCache]:
    players, notice = Players(core.pool), NoticeCache(core.pool)
    identity = Identity(core.pool, players, core.settings.extra_origins, core.bus, core.background)
    core.every(POLL_S, identity.close_revoked)
    core.every(1, notice.poll)
    core.tidy(players.expire_guests, partial(forget_old_revocations, core.pool))
    core.steps.add(JOINING, copy_blocks, copy_follows)
    core.steps.add(LEAVING, set_tokens_aside, forget_followers)
    core.steps.holdings += _HOLDINGS
    return players, identity, notice
