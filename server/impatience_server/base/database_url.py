"""`DATABASE_URL`, read as libpq reads it. What can't be honoured is refused, and never ignored."""

import configparser
import os
import re
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import unquote

from .errors import CannotStart
from .urls import malformed, split_url, unsupported

_SETTING: Final = "DATABASE_URL"
_TLS_VERSIONS: Final = ("TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3")
TLS_FILES: Final = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_TEXTS: Final = (
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "passfile",
    "service",
    "options",
    "krbsrvname",
    "application_name",
    "fallback_application_name",
    "sslpassword",
    *TLS_FILES,
)
_NUMBERS: Final = ("connect_timeout", "keepalives_idle", "keepalives_interval", "keepalives_count", "tcp_user_timeout")
_CHOICES: Final = {
    "sslmode": ("disable", "allow", "prefer", "require", "verify-ca", "verify-full"),
    "sslnegotiation": ("postgres", "direct"),
    "ssl_min_protocol_version": _TLS_VERSIONS,
    "ssl_max_protocol_version": _TLS_VERSIONS,
    "channel_binding": ("disable", "prefer", "require"),
    "keepalives": ("0", "1"),
    "gsslib": ("gssapi", "sspi"),
    # Each of these values allows what is done anyway.
    "target_session_attrs": ("any", "read-write", "primary"),
    "load_balance_hosts": ("disable", "random"),
    "gssencmode": ("disable", "prefer"),
    "client_encoding": ("UTF8", "UTF-8", "auto"),
    "sslcompression": ("0",),
    "sslsni": ("1",),
}
_KEYS: Final = {*_TEXTS, *_NUMBERS, *_CHOICES}
_FROM_THE_ENVIRONMENT: Final = {"dbname": "PGDATABASE"} | {
    key: f"PG{key.replace('_', '').upper()}"
    for key in (
        "host",
        "port",
        "user",
        "password",
        "channel_binding",
        "gssencmode",
        "require_auth",
        "sslcrldir",
        "sslmode",
        "ssl_min_protocol_version",
        "ssl_max_protocol_version",
        *TLS_FILES,
    )
}
_HOST: Final = re.compile(r"\[(.+)\](?::(\d*))?|([^:\[\]]*)(?::(\d*))?|(/.*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)")


class Host(NamedTuple):
    name: str
    """A socket's directory if it begins with a slash. If it is empty, the usual local ones are tried."""
    port: int

    def __str__(self) -> str:
        return f"[{self.name}]:{self.port}" if ":" in self.name else f"{self.name or 'a local socket'}:{self.port}"


class DatabaseUrl(NamedTuple):
    hosts: list[Host]
    options: dict[str, str]
    """Everything else, by libpq's keys."""


def read_database_url(text: str) -> DatabaseUrl:
    """What the URL leaves out comes from its service's file, and then from the environment."""
    if not text.lower().startswith(("postgres://", "postgresql://")):
        raise CannotStart("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    url = split_url(_SETTING, text, _KEYS)
    given = {"dbname" if key == "database" else key: value for key, value in url.query.items()}
    in_place = {"user": url.user, "password": url.password, "host": unquote(url.hosts), "dbname": url.path[1:]}
    inherited = {key: os.environ[name] for key, name in _FROM_THE_ENVIRONMENT.items() if os.environ.get(name)}
    options: dict[str, str] = {}
    for source in (inherited, _read_service(given.pop("service", "")), given, in_place):
        for key, value in source.items():
            if key not in _KEYS:
                setting = _FROM_THE_ENVIRONMENT[key] if source is inherited else _SETTING
                raise unsupported(setting, url, key, "remove it, or if Postgres knows it, use options=-c%20NAME=VALUE")
            if value:
                options[key] = _checked(key, value)
    _check_tls(options)
    names, addresses, ports = (options.pop(key, "") for key in ("host", "hostaddr", "port"))
    if names and addresses:
        raise CannotStart("DATABASE_URL has both a host and a hostaddr: keep one of them")
    return DatabaseUrl(_hosts(names or addresses, ports), options)


def _checked(key: str, value: str) -> str:
    if key in _CHOICES:
        if choice := {each.lower(): each for each in _CHOICES[key]}.get(value.strip().lower()):
            return choice
        raise CannotStart(f"DATABASE_URL's {key} can't be {value!r}: expected {' or '.join(_CHOICES[key])}")
    if key in _NUMBERS and not re.fullmatch(r"[0-9]{1,9}", value.strip()):
        raise CannotStart(f"DATABASE_URL's {key} can't be {value!r}: expected a whole number")
    return value


def _check_tls(options: dict[str, str]) -> None:
    if options.get("sslrootcert") == "system" and options.setdefault("sslmode", "verify-full") != "verify-full":
        raise CannotStart("DATABASE_URL's sslrootcert=system needs sslmode=verify-full: remove sslmode, or set it so")
    if options.get("sslmode") == "disable":
        if options.get("channel_binding") == "require":
            raise CannotStart("DATABASE_URL's channel_binding=require needs TLS, but its sslmode is disable")
    elif "sslmode" in options:
        for key in TLS_FILES:
            if options.get(key, "system") != "system" and not os.access(options[key], os.R_OK):
                raise CannotStart(f"DATABASE_URL's {key} is {options[key]!r}, which can't be read")


def _hosts(names: str, ports: str) -> list[Host]:
    listed, usual_ports, hosts = names.split(","), ports.split(","), []
    if len(usual_ports) not in (1, len(listed)):
        raise CannotStart(f"DATABASE_URL has {len(usual_ports)} ports for {len(listed)} hosts")
    for index, each in enumerate(listed):
        if not (parts := _HOST.fullmatch(each.strip())):
            raise malformed(_SETTING)
        port = parts[2] or parts[4] or usual_ports[index % len(usual_ports)].strip() or "5432"
        if not (re.fullmatch(r"[0-9]{1,5}", port) and 0 < int(port) < 2**16):
            raise malformed(_SETTING)
        hosts.append(Host(parts[1] or parts[3] or parts[5] or "", int(port)))
    return hosts


def _read_service(name: str) -> dict[str, str]:
    if not name:
        return {}
    path = os.environ.get("PGSERVICEFILE") or Path.home() / ".pg_service.conf"
    services = configparser.ConfigParser(interpolation=None)
    try:
        services.read(path)
        return dict(services[name])
    except (configparser.Error, KeyError):
        raise CannotStart(f"DATABASE_URL's service {name!r} can't be read from {path}") from None
