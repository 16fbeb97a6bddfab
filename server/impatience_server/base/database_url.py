"""`DATABASE_URL`. asyncpg reads it, but would ignore some of libpq's keys: those are honoured here, or refused."""

import configparser
import os
import re
from collections.abc import Mapping
from inspect import signature
from itertools import cycle
from pathlib import Path
from typing import Any, Final, TypeAlias
from urllib.parse import unquote, urlencode

import asyncpg
from asyncpg import connect_utils

from .errors import CannotStart
from .urls import cause_of, malformed, split_url, unsupported

Host: TypeAlias = tuple[str, int]
"""A name, an address or a socket's directory, and a port."""

_SOCKET_FILE: Final = "/.s.PGSQL."
_FILES: Final = ("sslrootcert", "sslcert", "sslkey", "sslcrl")
_ASYNCPG_KEYS: Final = {
    "host", "port", "dbname", "user", "password", "passfile", "krbsrvname", "gsslib", "sslmode",
    "sslnegotiation", "sslpassword", "ssl_min_protocol_version", "ssl_max_protocol_version", *_FILES,
}  # fmt: skip
_VALUES: Final = {
    **dict.fromkeys(("connect_timeout", "tcp_user_timeout"), "[0-9]+"),
    **dict.fromkeys(("keepalives_idle", "keepalives_interval", "keepalives_count"), "[0-9]+"),
    "keepalives": "0|1",
    "sslmode": "disable|allow|prefer|require|verify-ca|verify-full",
    "channel_binding": "disable|prefer|require",
    # Each of these values allows what is done anyway.
    "target_session_attrs": "any|read-write|primary",
    "load_balance_hosts": "disable|random",
    "gssencmode": "disable|prefer",
    "client_encoding": "utf8|utf-8|auto",
    "sslcompression": "0",
    "sslsni": "1",
}
_KEYS: Final = {
    *_ASYNCPG_KEYS, *_VALUES, "service", "hostaddr", "database", "options", "application_name",
    "fallback_application_name",
}  # fmt: skip
_INHERITED: Final = ("host", "port", "channel_binding", "gssencmode", "require_auth", "sslcrldir", "sslmode", *_FILES)


def read_database_url(url: str) -> dict[str, str]:
    """Returns libpq's keys, from the URL, else from its service's file, else from the environment."""
    if not url.lower().startswith(("postgres://", "postgresql://")):
        raise CannotStart("DATABASE_URL must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE")
    login, hosts, path, query = split_url("DATABASE_URL", url, _KEYS)
    user, _, password = login.partition(":")
    address = {"port": hosts[1:]} if hosts.startswith(":") else {"host": hosts}
    in_place = {"user": user, "password": password, "dbname": path[1:]} | address
    query.setdefault("dbname", query.pop("database", ""))
    inherited = {key: os.environ.get(f"PG{key.replace('_', '').upper()}", "") for key in _INHERITED}
    service = _read_service(query.pop("service", ""))
    sources = inherited, service, query, {key: unquote(value) for key, value in in_place.items()}
    keys = {key: value for source in sources for key, value in source.items() if value}
    for key, value in keys.items():
        if key not in _KEYS:
            raise unsupported("DATABASE_URL's service or environment", key)
        if key in _VALUES:
            keys[key] = value.strip().lower()
            if not re.fullmatch(_VALUES[key], keys[key]):
                raise CannotStart(f"DATABASE_URL's {key} can't be {value!r}: expected {_VALUES[key]}")
    if "hostaddr" in keys and "host" in keys:
        raise CannotStart("DATABASE_URL has both a host and a hostaddr: keep one of them")
    if listed := keys.pop("hostaddr", keys.get("host")):
        ports = keys.pop("port", "").split(",")
        if len(ports) not in (1, listed.count(",") + 1):
            raise CannotStart("DATABASE_URL needs one port for all its hosts, or one for each")
        keys["host"] = ",".join(map(_spelled_for_asyncpg, listed.split(","), cycle(ports)))
    _settle_tls(keys, names_a_root="sslrootcert" in service | query)
    return keys


def dsn_of(keys: Mapping[str, str]) -> str:
    for_asyncpg = {key: value for key, value in keys.items() if key in _ASYNCPG_KEYS}
    return "postgresql://?" + urlencode(for_asyncpg | {"target_session_attrs": "any"})


def resolve(keys: Mapping[str, str], with_roots: bool = False) -> tuple[list[Host], Any]:
    """Returns the hosts, and the login and TLS context that asyncpg would use. Without roots, that verifies nothing."""
    lax = {"ssl": "disable" if keys.get("sslmode") == "disable" else "prefer", "direct_tls": False}
    # asyncpg has no public way to read a URL without connecting.
    parse = connect_utils._parse_connect_dsn_and_args  # type: ignore[attr-defined]
    unset = dict.fromkeys(signature(parse).parameters)
    try:
        addresses, parameters = parse(**unset | {"dsn": dsn_of(keys)} | ({} if with_roots else lax))
    except (asyncpg.ClientConfigurationError, OSError) as error:
        raise CannotStart(f"DATABASE_URL can't be used: {cause_of(error)}") from None
    except ValueError:
        raise malformed("DATABASE_URL") from None
    pairs = (each.split(_SOCKET_FILE) if isinstance(each, str) else each for each in addresses)
    return [(name, int(port)) for name, port in pairs], parameters


def _spelled_for_asyncpg(host: str, usual_port: str) -> str:
    """asyncpg reads no bare IPv6 address and no port after a directory, and lets `port` outrank a host's own."""
    if re.fullmatch(r"[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*", host):
        host = f"[{host}]"
    name, port = host.rsplit(":", 1) if ":" in host.rpartition("]")[2] else (host, "")
    port = port or usual_port or "5432"
    if not (port.isdecimal() and 0 < int(port) < 2**16):
        raise malformed("DATABASE_URL")
    return f"{name}{_SOCKET_FILE if name.startswith('/') else ':'}{port}"


def _settle_tls(keys: dict[str, str], names_a_root: bool) -> None:
    if keys.get("sslrootcert") == "system" and keys.setdefault("sslmode", "verify-full") != "verify-full":
        raise CannotStart("DATABASE_URL's sslrootcert=system needs sslmode=verify-full: remove sslmode, or set it so")
    if keys.get("channel_binding") == "require":
        if keys.get("sslmode") == "disable":
            raise CannotStart("DATABASE_URL's channel_binding=require needs TLS, but its sslmode is disable")
        if not keys.get("sslmode", "").startswith("verify"):
            keys["sslmode"] = "require"
    if names_a_root:
        # Short of this mode, asyncpg wouldn't look at the root.
        keys.setdefault("sslmode", "require")
    for key in _FILES if keys.get("sslmode", "disable") != "disable" else ():
        if keys.get(key, "system") != "system" and not os.access(keys[key], os.R_OK):
            raise CannotStart(f"DATABASE_URL's {key} is {keys[key]!r}, which can't be read")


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
