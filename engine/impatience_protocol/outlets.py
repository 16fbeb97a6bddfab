"""The documents about what the server posts to other hosts: pushes, and a tournament's webhook."""

from datetime import datetime
from typing import Annotated, TypeAlias

from msgspec import Meta, Struct

Address: TypeAlias = Annotated[str, Meta(max_length=2000)]


class PushKey(Struct, frozen=True):
    key: str
    """The `applicationServerKey` for a browser's subscription, in base64url."""


class SubscriptionKeys(Struct, frozen=True):
    p256dh: Annotated[str, Meta(max_length=100)]
    auth: Annotated[str, Meta(max_length=100)]


class Subscription(Struct, frozen=True):
    """A browser's `PushSubscription`, as its `toJSON` gives it."""

    endpoint: Address
    keys: SubscriptionKeys


class PostFailure(Struct, frozen=True):
    at: datetime
    cause: str
    """`refused`, `redirected`, `unreachable`, `timed_out` or `not_listed`."""
    status: int | None = None
    answer: str = ""
    """The start of what the host said."""


class Webhook(Struct, frozen=True):
    webhook_url: str | None
    tried_at: datetime | None = None
    failure: PostFailure | None = None
    """The latest. If its time isn't `tried_at`, a post has succeeded since."""
