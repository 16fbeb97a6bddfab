"""Messages to msgpack and back.

The server uses msgspec's msgpack. The client uses the `msgpack` package, so each is checked against the other.
"""

from typing import TypeVar

import msgpack
import msgspec

from impatience_protocol.codec import Reader

T = TypeVar("T")


def pack(message: object) -> bytes:
    return msgpack.packb(msgspec.to_builtins(message))


def unpack(data: bytes, reader: Reader[T]) -> T | None:
    """The message in these bytes, or None if they hold none that `reader` knows. Unknown fields are ignored."""
    try:
        # A later server's fields may hold maps with any kind of key.
        plain = msgpack.unpackb(data, strict_map_key=False, use_list=False)
        message: T = msgspec.convert(plain, reader.shape)
    except (ValueError, TypeError, msgspec.ValidationError):
        return None
    return message
