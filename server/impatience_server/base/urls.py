"""Reading the URL of a service. No message repeats any part of one that may be its password."""

import re
import ssl
from collections.abc import Collection
from typing import Final, NamedTuple
from urllib.parse import parse_qsl, unquote

from .errors import CannotStart

# urlsplit can't read a list of hosts that has an IPv6 address in it.
_URL: Final = re.compile(r"(\w+)://(?:([^/?#]*)@)?([^/?#@]*)([^?#@]*)(?:\?([^#]*))?")


class Url(NamedTuple):
    scheme: str
    user: str
    password: str
    hosts: str
    """As typed, with their ports."""
    path: str
    query: dict[str, str]


def split_url(setting: str, url: str, keys: Collection[str]) -> Url:
    """Splits a URL into its parts.

    Only the values of the query's `keys` may hold an `@`. Any other `@` after the host suggests a password with
    unescaped punctuation, so the URL is refused.
    """
    if not (parts := _URL.fullmatch(url)):
        raise malformed(setting)
    scheme, login, hosts, path, query = parts.groups("")
    pairs = [(key.strip().lower(), value) for key, value in parse_qsl(query, keep_blank_values=True)]
    if any("@" in key + value for key, value in pairs if key not in keys):
        raise malformed(setting)
    user, _, password = login.partition(":")
    return Url(scheme.lower(), unquote(user), unquote(password), hosts, unquote(path), dict(pairs))


def malformed(setting: str) -> CannotStart:
    return CannotStart(f"{setting} is malformed: check its port, and percent-encode any punctuation in its password")


def unsupported(setting: str, url: Url, key: str, advice: str) -> CannotStart:
    keys = list(url.query)
    if key in keys[1:] and not url.query[key] and keys[keys.index(key) - 1].endswith("password"):
        # It is probably the rest of that password, after an `&`.
        return malformed(setting)
    return CannotStart(f"{setting} has the key {key!r}, which isn't supported: {advice}")


def cause_of(error: BaseException) -> str:
    """Why a connection failed, in one line."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate was not accepted: {error.verify_message}"
    return " ".join(str(error).split()) or "no answer"
