"""The costliest inputs. They are made from the routes' own declarations, so a new route or message gets them too."""

import json
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, Final, NamedTuple, get_args
from urllib.parse import quote

import msgspec
from msgspec import inspect

from impatience_protocol import messages
from impatience_server.base import limits
from impatience_server.web.app import ROUTES
from impatience_server.web.routes import api_operations
from impatience_server.web.topics import TOPICS

PASSWORD: Final = "a long password"
PATTERNS: Final = {
    "marks out of order": "\u0301\u0316",
    "letters that split into marks": "\u0f73",
    "a letter that unfolds to 18": "\ufdfa",
    "spaces": " ",
    "short words": "a ",
    "short lines": "a\n",
    "empty lines": "\n",
    "commas": ",",
    "cells of numbers": "1;",
    "half addresses": "@.",
    "quoted line breaks": ',,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,"\n"',
    "arrows": ">",
    "digits": "9",
}
_USUAL: Final = {
    "variant": "klondike-1", "format": "swiss", "language": "ru", "level": "easy", "action": "refund", "m": "draw",
    "password": PASSWORD, "old_password": PASSWORD, "new_password": PASSWORD,
}  # fmt: skip
FIXED_PARTS: Final = {
    "variant": ["klondike-1"], "table": ["standings", "matches"], "kind": ["json", "csv"], "size": ["512"],
    "path": ["all.css"], "match": ["1"], "case": ["1"], "memo": ["1"], "invitation": ["1"],
    "seek": ["22"], "challenge": ["22"], "key": ["22"], "token": ["22"],
}  # fmt: skip
MADE_PARTS: Final = ("race", "tournament", "series", "player", "position", "version")
"""The parts of paths that the run fills in from what it has made."""
SOCKETS: Final = (
    "/ws/lobby", "/ws/topics", "/ws/race/{race}", "/ws/watch/{race}", "/ws/tournament/{tournament}/updates",
    "/ws/tournament/{tournament}/leaders",
)  # fmt: skip
_ROOM: Final = 2000
"""Of the limit on headers, this much is left for the ordinary ones."""


class Request(NamedTuple):
    what: str
    target: str
    body: bytes = b""
    headers: Mapping[str, str] = {}


class Target(NamedTuple):
    """One method on one path."""

    method: str
    path: str
    parts: list[str]
    query: list[str]
    body: Any
    max_body_bytes: int


def targets() -> list[Target]:
    operations, found = {(each.method, each.path): each for each in api_operations()}, []
    for route in ROUTES:
        parts = list(route.param_convertors)
        for method in sorted((route.methods or {"GET"}) - {"HEAD"}):
            operation = operations.get((method, route.path))
            options = operation.options if operation else {}
            query = [name for name in options.get("parameters", ["key"]) if name not in parts]
            body = operation.takes.get("body") if operation else None
            most = options.get("max_body_bytes", limits.MAX_BODY_BYTES)
            found.append(Target(method, route.path_format, parts, query, body, most))
    return found


def requests_to(target: Target, made: Mapping[str, list[str]]) -> Iterator[Request]:
    """Yields the costly requests, and then an ordinary one for each of the largest things that the path can name."""
    values = {name: {**FIXED_PARTS, **made}[name] for name in target.parts}
    first = {name: each[0] for name, each in values.items()}
    known = {"player": made["player"][0], "race": made["race"][-1], "winner": made["player"][0]}
    usual = _usual(target.body, known) if target.body else {}
    path, body = target.path.format(**first), json.dumps(usual).encode() if target.body else b""
    for what, pattern in PATTERNS.items():
        text = "a" + quote(pattern) * ((limits.MAX_HEADER_BYTES - _ROOM) // len(quote(pattern)))
        for name in target.parts:
            yield Request(f"{what} in {{{name}}}", target.path.format(**first | {name: text}), body)
        for name in target.query:
            yield Request(f"{what} in ?{name}", f"{path}?{name}={text}", body)
    if target.body:
        for what, document in _costly_documents(target.body, usual, target.max_body_bytes):
            yield Request(what, path, json.dumps(document, ensure_ascii=False).encode())
        yield Request("deep JSON", path, b'{"x":' + b"[" * (target.max_body_bytes - 5))
    yield Request("many parameters", f"{path}?{_items('a=%ff', '&')}", body)
    for what, headers in costly_headers().items():
        yield Request(what, path, body, headers)
    for chosen in product(*values.values()):
        yield Request("an ordinary request", target.path.format(**dict(zip(values, chosen, strict=True))), body)


def costly_headers() -> dict[str, dict[str, str]]:
    most = limits.MAX_HEADER_BYTES - _ROOM
    return {
        "many headers": {f"x-{number}": "a " * 140 + "a" for number in range(limits.MAX_HEADER_LINES - 20)},
        "many cookies": {"cookie": _items('impatience_a="b"', ";")},
        "a cookie of backslashes": {"cookie": 'impatience_token="' + "\\" * most + '"', "authorization": ""},
        "many languages": {"accept-language": _items("ru-RU", ",")},
        "many proxies": {"x-forwarded-for": _items("::ffff:127.0.0.1", ",")},
        "many encodings": {"accept-encoding": _items("gzip", ",")},
        "many subprotocols": {"sec-websocket-protocol": _items("a", ",")},
        "a long extension": {"sec-websocket-extensions": 'a;b="' + "\\a" * (most // 2) + '"'},
        "a long token": {"authorization": "Bearer " + "a" * most},
    }


def topic_labels(made: Mapping[str, list[str]]) -> dict[str, str]:
    """Returns each topic's label for the largest thing that it can name."""
    keys = {**FIXED_PARTS, **made, "variant:day": ["klondike-1:2026-01-01"]}
    return {name: name if key in (None, "own") else f"{name}:{keys[str(key)][-1]}" for name, (_, key) in TOPICS.items()}


def costly_messages() -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields each message that a client may send to any socket, plain and with each of its fields at its costliest."""
    unions = (union for name, union in vars(messages).items() if name.startswith("From"))
    for shape in dict.fromkeys(shape for union in unions for shape in get_args(union)):
        usual = {"t": shape.__struct_config__.tag} | _usual(shape, {})
        yield usual["t"], usual
        for what, document in _costly_documents(shape, usual, messages.MAX_FRAME_BYTES):
            yield f"{usual['t']} with {what}", document


def _items(item: str, separator: str) -> str:
    return separator.join([item] * (limits.MAX_HEADER_ITEMS - 20))


def _fields(shape: Any) -> Iterator[tuple[inspect.Field, list[inspect.Type]]]:
    described = inspect.type_info(shape)
    assert isinstance(described, inspect.StructType), f"nothing here makes a costly {shape}"
    for field in described.fields:
        yield field, list(field.type.types) if isinstance(field.type, inspect.UnionType) else [field.type]


def _usual(shape: Any, known: Mapping[str, str]) -> dict[str, Any]:
    usual: dict[str, Any] = {}
    for field, (kind, *_) in _fields(shape):
        if field.required or field.name in ("race", "password"):
            empty: dict[type, object] = {inspect.IntType: 1, inspect.ListType: [], inspect.DictType: {}}
            plain = kind.values[0] if isinstance(kind, inspect.LiteralType) else empty.get(type(kind), "Anna")
            usual[field.encode_name] = {**_USUAL, **known}.get(field.name, plain)
    return usual


def _costly_documents(shape: Any, usual: dict[str, Any], max_bytes: int) -> Iterator[tuple[str, dict[str, Any]]]:
    room = max_bytes - len(json.dumps(usual)) - 40
    for field, kinds in _fields(shape):
        for kind in kinds:
            for what, value in _costly_values(kind, room):
                yield f"{what} in {field.encode_name}", usual | {field.encode_name: value}


def _costly_values(kind: inspect.Type, room: int) -> Iterator[tuple[str, object]]:
    if isinstance(kind, inspect.StrType | inspect.RawType | inspect.AnyType):
        for what, pattern in PATTERNS.items():
            size = len(msgspec.json.encode(pattern)) - 2
            yield what, ("a" + pattern * (room // size))[: getattr(kind, "max_length", None)]
            if room > limits.MAX_TERMS_BODY_BYTES:
                for length in (limits.MAX_NAME_LENGTH, limits.MAX_ROSTER_ROW_LENGTH):
                    line = "a" + pattern * ((length - 2) // len(pattern)) + "\n"
                    yield f"lines of {length} {what}", line * min(room // len(msgspec.json.encode(line)), 5000)
    elif isinstance(kind, inspect.ListType):
        yield "many items", ["2"] * (kind.max_length or room // 5)
        yield from ((what, [value]) for what, value in _costly_values(kind.item_type, room))
    elif isinstance(kind, inspect.DictType):
        yield "many keys", {str(number): "" for number in range(room // 12)}
    elif isinstance(kind, inspect.StructType):
        yield from _costly_documents(kind.cls, _usual(kind.cls, {}) | {"top": 2}, room)
