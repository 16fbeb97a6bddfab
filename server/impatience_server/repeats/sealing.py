"""Hiding an answer, which may hold a token or a recovery code, from everyone but the client who asked for it.

The secret is the request itself, with its random key. It is never stored.
"""

import secrets
import zlib
from hashlib import sha256
from typing import Final, NamedTuple

import msgspec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

_NONCE_BYTES: Final = 12


class Answer(NamedTuple):
    status: int
    headers: list[tuple[bytes, bytes]]
    body: bytes


class Seal:
    def __init__(self, *request: str | bytes) -> None:
        secret = sha256(msgspec.msgpack.encode(request)).digest()
        self.id = sha256(b"id" + secret).digest()
        self._cipher = AESGCM(secret)

    def close(self, answer: Answer) -> bytes:
        nonce = secrets.token_bytes(_NONCE_BYTES)
        packed = zlib.compress(msgspec.msgpack.encode(answer), level=1)
        return nonce + self._cipher.encrypt(nonce, packed, None)

    def open(self, sealed: bytes) -> Answer:
        packed = self._cipher.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], None)
        return msgspec.msgpack.decode(zlib.decompress(packed), type=Answer)
