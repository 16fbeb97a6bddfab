"""Checking the URL of a service, so that no message repeats any part of one that may be its password."""

import re
import ssl
from collections.abc import Collection
from typing import Final
from urllib.parse import parse_qsl

from .errors import CannotStart

# urlsplit can't read a list of hosts that has an IPv6 address in it.
_URL: Final = re.compile(r"\w+://(?:([^/?#]*)@)?([^/?#@]*)([^?#@]*)(?:\?([^#]*))?")


def split_url(setting: str, url: str, keys: Collection[str]) -> tuple[str, str, str, dict[str, str]]:
    """Returns the login, the hosts, the path and the query. It refuses by name a key that isn't among `keys`.

    An `@` after the host suggests a password with unescaped punctuation, unless it is in the value of a known key.
    """
    if not (parts := _URL.fullmatch(url)):
        raise malformed(setting)
    login, hosts, path, query = parts.groups("")
    pairs = {key.strip().lower(): value for key, value in parse_qsl(query, keep_blank_values=True)}
    follows_a_password = False
    for key in pairs:
        if key not in keys:
            raise malformed(setting) if follows_a_password or "@" in query else unsupported(setting, key)
        follows_a_password |= key.endswith("password")
    return login, hosts, path, pairs


def malformed(setting: str) -> CannotStart:
    return CannotStart(
        f"{setting} is malformed: check its port and its keys, and percent-encode any punctuation in its password"
    )


def unsupported(setting: str, key: str) -> CannotStart:
    return CannotStart(f"{setting} has the key {key!r}, which isn't supported here")


def cause_of(error: BaseException) -> str:
    """Why a connection failed, in one line."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate was not accepted: {error.verify_message}"
    return " ".join(str(error).split()) or "no answer"
