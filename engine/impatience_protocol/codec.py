"""Messages and documents to bytes and back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Final, Generic, TypeVar, get_args

import msgspec

T = TypeVar("T")

_BOM: Final = "\ufeff".encode()


class Malformed(ValueError):
    """The bytes are not what the protocol expects here. The message says what is wrong."""


@dataclass(frozen=True, slots=True)
class Encoding:
    subprotocol: str
    is_text: bool
    encode: Callable[[object], bytes]


JSON: Final = Encoding("impatience.v1.json", is_text=True, encode=msgspec.json.Encoder().encode)
MSGPACK: Final = Encoding("impatience.v1.msgpack", is_text=False, encode=msgspec.msgpack.Encoder().encode)
ENCODINGS: Final = {encoding.subprotocol: encoding for encoding in (MSGPACK, JSON)}


class Reader(Generic[T]):
    """Decodes and validates one type, or one union of messages. Whatever the bytes, it raises only `Malformed`."""

    def __init__(self, shape: Any) -> None:
        self.shape = shape
        self._json: msgspec.json.Decoder[T] = msgspec.json.Decoder(shape)
        self._msgpack: msgspec.msgpack.Decoder[T] = msgspec.msgpack.Decoder(shape)

    def read(self, data: bytes, encoding: Encoding = JSON) -> T:
        try:
            return self._json.decode(data.removeprefix(_BOM)) if encoding.is_text else self._msgpack.decode(data)
        except msgspec.ValidationError as error:
            if str(error).endswith(("`$.t`", "field `t`")) and get_args(self.shape):
                tags = ", ".join(message.__struct_config__.tag for message in get_args(self.shape))
                raise Malformed(f"expected t to be one of {tags}") from None
            raise Malformed(_shortened(str(error))) from None
        except msgspec.DecodeError as error:
            if "surrogate" in str(error):
                raise Malformed("text holds a lone surrogate, which is not a character") from None
            raise Malformed(f"expected one {'JSON object' if encoding.is_text else 'msgpack map'}: {error}") from None
        except UnicodeError:
            raise Malformed("text must be valid UTF-8") from None
        except RecursionError:
            raise Malformed("values are nested too deeply") from None


def _shortened(message: str) -> str:
    """msgspec repeats the refused value in full, and ends with where it was."""
    return message if len(message) <= 200 else f"{message[:120]}…{message[-60:]}"
