"""The hosts that the server may post to. Users give the addresses, so every other host is refused."""

import re
from typing import Final, NamedTuple

import httpx

from .errors import Code, Refusal

_BUILT_IN: Final = re.compile(
    r"""(ptb\.|canary\.)?discord(app)?\.com | api\.telegram\.org | hooks\.slack\.com
      | fcm\.googleapis\.com | updates\.push\.services\.mozilla\.com
      | [a-z0-9-]+\.push\.apple\.com | [a-z0-9-]+\.notify\.windows\.com""",
    re.VERBOSE,
)
_USUAL_PORTS: Final = {"http": 80, "https": 443}


class Host(NamedTuple):
    name: str
    port: int | None
    """Without one, only the scheme's usual port is meant."""


def read_host(word: str) -> Host:
    """Reads an operator's `HOST` or `HOST:PORT`."""
    found = re.fullmatch(r"([\w.-]+|\[[0-9a-f:.]+\])(?::([0-9]{1,5}))?", word)
    try:
        if found and 0 < int(found[2] or 1) < 2**16:
            return Host(httpx.URL(f"https://{found[1]}").raw_host.decode(), int(found[2]) if found[2] else None)
    except (httpx.InvalidURL, ValueError):
        pass
    raise ValueError(f"expected HOST or HOST:PORT, but got {word!r}")


def listed_url(typed: str, extra_hosts: list[Host]) -> httpx.URL:
    """Returns the very address to post to. A refusal doesn't repeat it, since it is a secret."""
    try:
        url = httpx.URL(typed.strip()).copy_with(fragment=None)
        name = url.raw_host.decode()
    except (httpx.InvalidURL, ValueError):
        url, name = httpx.URL(), ""
    if url.scheme not in _USUAL_PORTS or not name or url.userinfo or len(typed.split()) > 1:
        raise Refusal(Code.BAD_ADDRESS, "expected one address that begins with https://, and has no login in it")
    port = _USUAL_PORTS[url.scheme] if url.port is None else url.port
    is_usual = port == _USUAL_PORTS[url.scheme]
    if Host(name, port) in extra_hosts or (is_usual and Host(name, None) in extra_hosts):
        return url
    if is_usual and url.scheme == "https" and _BUILT_IN.fullmatch(name):
        return url
    raise Refusal(
        Code.BAD_ADDRESS,
        "this server posts only to Discord, Telegram, Slack and the browsers' push services, over HTTPS, "
        "and to the hosts and ports in its operator's IMPATIENCE_OUTBOUND_HOSTS",
    )
