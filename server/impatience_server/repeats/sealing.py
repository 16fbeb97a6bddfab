"""Hiding an answer, which may hold a token or a recovery code, from everyone but the client who asked for it.

The secret is the request itself, with its random key. It is never stored.
"""

import secrets
import zlib
from hashlib import sha256, shake_256
from typing import Final, NamedTuple

import msgspec

_NONCE_BYTES: Final = 16


class Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Seal:
    def __init__(self, *request: str | bytes) -> None:
        self._secret = sha256(msgspec.msgpack.encode(request)).digest()
        self.id = sha256(b"id" + self._secret).digest()

    def close(self, answer: Answer) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._mask(nonce, zlib.compress(msgspec.msgpack.encode(answer), level=1))

    def open(self, sealed: bytes) -> Answer:
        packed = zlib.decompress(self._mask(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:]))
        return msgspec.msgpack.decode(packed, type=Answer)

    def _mask(self, nonce: bytes, data: bytes) -> bytes:
        """Uses SHAKE-256 as a stream cipher, so a second masking undoes the first."""
        stream = shake_256(b"mask" + self._secret + nonce).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
