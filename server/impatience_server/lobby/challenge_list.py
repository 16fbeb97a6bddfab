"""Reading challenges, and telling their two players of them."""

from datetime import datetime, timedelta
from typing import Final

import msgspec
from msgspec.structs import replace

from impatience_protocol.messages import ChallengeNews, Message
from impatience_protocol.people import Challenge, ChallengeStatus

from ..base.database import Connection, Pool
from ..base.languages import Language
from ..base.limits import CHALLENGE_LIFE, MAX_CHALLENGES_IN_AN_INBOX
from ..messaging.inbox import Alert, Entry, Kind
from ..players.store import PLAYER
from .presence import ONLINE

_NEWS_FOR: Final = timedelta(minutes=2)
"""A client that was between two connections when a challenge ended still hears of it."""

_READ: Final = f"""
SELECT to_jsonb(challenges) || jsonb_build_object(
    'from', (SELECT to_jsonb(p) FROM (SELECT {PLAYER} FROM players WHERE id = sender_id) p),
    'to', (SELECT to_jsonb(p) FROM (SELECT {PLAYER} FROM players WHERE id = recipient_id) p),
    'status', CASE WHEN status = 'open' AND ends_at <= $1 THEN 'expired' ELSE status END,
    'race', race_id,
    'away', array(
        SELECT side FROM unnest(ARRAY[sender_id, recipient_id]) side
        WHERE status = 'open' AND ends_at > $1 AND NOT EXISTS (SELECT FROM {ONLINE} here WHERE player_id = side)
    )
) FROM challenges
"""
_READ_RECENT: Final = f"{_READ} WHERE ends_at > $2 AND $3 IN (sender_id, recipient_id) ORDER BY created_at"
_READ_NEWS: Final = f"{_READ} WHERE ends_at > $2 AND id = ANY($3)"
_DECODER: Final = msgspec.json.Decoder(Challenge)


async def read_challenge(connection: Connection, challenge_id: str, now: datetime) -> Challenge:
    return _DECODER.decode(await connection.fetchval(f"{_READ} WHERE id = $2", now, challenge_id))


async def recent_challenges(pool: Pool, player_id: str, now: datetime) -> list[Challenge]:
    """Those from or to the player that are open or have only just ended, oldest first."""
    return [_DECODER.decode(row) for (row,) in await pool.fetch(_READ_RECENT, now, now - _NEWS_FOR, player_id)]


async def _describe(pool: Pool, entries: list[Entry], now: datetime) -> dict[int, ChallengeNews]:
    rows = await pool.fetch(_READ_NEWS, now, now - _NEWS_FOR, [entry.subject for entry in entries])
    news = {challenge.id: ChallengeNews(challenge) for challenge in (_DECODER.decode(row) for (row,) in rows)}
    return {entry.id: news[entry.subject] for entry in entries if entry.subject in news}


def _as_withdrawn(last: Message) -> ChallengeNews | None:
    """An open challenge vanishes along with a player who is banned or deleted."""
    if isinstance(last, ChallengeNews) and last.challenge.status is ChallengeStatus.OPEN:
        return ChallengeNews(replace(last.challenge, status=ChallengeStatus.WITHDRAWN, away=[]))
    return None


async def _alert(pool: Pool, entry: Entry, news: ChallengeNews, language: Language) -> Alert | None:
    challenge, sender = news.challenge, news.challenge.sender
    if challenge.status is not ChallengeStatus.OPEN or sender.id == entry.player_id:
        return None
    title = language.translate("challenge.from_rematch" if challenge.rematch_of else "challenge.from", name=sender.name)
    return Alert(title, language.translate(f"variant.{challenge.variant}"), f"/player/{sender.id}", CHALLENGE_LIFE)


CHALLENGE: Final = Kind(
    "challenge",
    _describe,
    kept_for=CHALLENGE_LIFE + _NEWS_FOR,
    most=MAX_CHALLENGES_IN_AN_INBOX,
    can_be_read=False,
    is_live=True,
    when_gone=_as_withdrawn,
    alert=_alert,
)
