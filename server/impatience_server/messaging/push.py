"""Web Push: entries of the inbox, sent to the browsers in which their player has turned it on."""

import time
from base64 import urlsafe_b64decode
from typing import Final

import jwt
import msgspec
from cryptography.hazmat.primitives.asymmetric.ec import SECP256R1, EllipticCurvePublicKey
from pydantic import AnyHttpUrl
from webpush import WebPush
from webpush.types import WebPushKeys, WebPushSubscription
from webpush.vapid import VAPID

from impatience_protocol.outlets import Subscription, SubscriptionKeys

from ..base.database import Pool
from ..base.errors import Code, Refusal
from ..base.languages import DEFAULT_LANGUAGE, languages
from ..base.outbound_hosts import Host, listed_url
from ..cluster.clock import Clock
from .inbox import KINDS, Alert, read_entry
from .outbox import Outlet, Post, Queued

_OF_THE_LOGIN: Final = """token_hash IN (
    SELECT twin.hash FROM tokens JOIN tokens twin USING (player_id, login_id) WHERE tokens.hash = $1)"""
# A browser has one subscription, whoever was logged in to it before.
_SUBSCRIBE: Final = """
WITH replaced AS (DELETE FROM outlets WHERE url = $2 AND token_hash <> $1)
INSERT INTO outlets (token_hash, player_id, url, keys, language, origin)
SELECT hash, player_id, $2, $3, $4, $5 FROM tokens WHERE hash = $1 FOR KEY SHARE
ON CONFLICT (token_hash) DO UPDATE SET url = $2, keys = $3, language = $4, origin = $5, retry_at = DEFAULT
"""
_KEYS: Final = "SELECT private_key, public_key FROM push_keys"


class _Signer(VAPID):
    """The library's own leaves a port out of the audience, and takes only an e-mail address as the sender."""

    def get_authorization_header(self, endpoint: AnyHttpUrl, subscriber: str, expiration: int) -> str:
        audience = "/".join(str(endpoint).split("/")[:3])
        claims = {"aud": audience, "exp": int(time.time()) + expiration, "sub": subscriber}
        token = jwt.encode(claims, self.private_key, "ES256")
        return f"vapid t={token}, k={self.get_application_server_key(self.public_key)}"


class Pushes:
    def __init__(self, pool: Pool, clock: Clock, extra_hosts: list[Host]) -> None:
        self._pool = pool
        self._clock = clock
        self._extra_hosts = extra_hosts

    async def public_key(self) -> str:
        signer = _Signer(*await self._keys())
        return signer.get_application_server_key(signer.public_key)

    async def subscribe(self, token_hash: bytes, subscription: Subscription, language: str, origin: str) -> None:
        url = listed_url(subscription.endpoint, self._extra_hosts)
        _check_keys(subscription.keys)
        keys = msgspec.json.encode(subscription.keys).decode()
        await self._pool.execute(_SUBSCRIBE, token_hash, str(url), keys, language, origin)

    async def unsubscribe(self, token_hash: bytes) -> None:
        await self._pool.execute(f"DELETE FROM outlets WHERE {_OF_THE_LOGIN}", token_hash)

    async def compose(self, outlet: Outlet, rows: list[Queued]) -> Post:
        if (alert := await self._alert(outlet, rows[0].entry_id)) is None:
            return Post([rows[0].id])
        keys = await self._keys()
        # Apple takes only an https or mailto address as the sender.
        sender = f"https://{outlet.origin.partition('://')[2]}"
        pusher = WebPush(*keys, subscriber=sender, ttl=max(int(alert.life.total_seconds()), 0))
        pusher.vapid = _Signer(*keys)
        browser = WebPushKeys.model_validate_json(outlet.keys or "")
        message = pusher.get(
            msgspec.json.encode({"title": alert.title, "body": alert.body, "path": alert.path}),
            WebPushSubscription(endpoint=AnyHttpUrl(outlet.url), keys=browser),
        )
        headers = {name: str(value) for name, value in message.headers.items()}
        return Post([rows[0].id], message.encrypted, headers | {"urgency": "high"})

    async def _alert(self, outlet: Outlet, entry_id: int | None) -> Alert | None:
        """Returns None if the entry has been read, or is no longer true."""
        now = self._clock.now()
        entry = await read_entry(self._pool, entry_id, now)
        if entry is None or entry.is_read or entry.player_id != outlet.player_id:
            return None
        kind = KINDS[entry.kind]
        message = (await kind.describe(self._pool, [entry], now)).get(entry.id)
        language = languages().get(outlet.language) or languages()[DEFAULT_LANGUAGE]
        return await kind.alert(self._pool, entry, message, language) if message and kind.alert else None

    async def _keys(self) -> tuple[bytes, bytes]:
        """They are made when they are first wanted, and are the same for every node."""
        while (row := await self._pool.fetchrow(_KEYS)) is None:
            making = "INSERT INTO push_keys (private_key, public_key) VALUES ($1, $2) ON CONFLICT DO NOTHING"
            await self._pool.execute(making, *VAPID.generate_keys()[:2])
        return row[0], row[1]


def _check_keys(keys: SubscriptionKeys) -> None:
    try:
        point, secret = (urlsafe_b64decode(key + "=" * (-len(key) % 4)) for key in (keys.p256dh, keys.auth))
        EllipticCurvePublicKey.from_encoded_point(SECP256R1(), point)
        if len(secret) == 16 and (keys.p256dh + keys.auth).isprintable():
            return
    except ValueError:
        pass
    raise Refusal(Code.MALFORMED, "expected keys.p256dh to be a P-256 point and keys.auth 16 bytes, in base64url")
