"""The Postgres that the tests of one pytest process share."""

import asyncio
import base64
import hashlib
import hmac
from contextlib import contextmanager
from urllib.parse import urlsplit

from impatience_server.run.embedded.postgres import private_postgres

from .processes import ORDINARY_ROLE, query

# The first two matter only if the machine goes down. A commit still outlives any killed process, Postgres included.
_TURNED_OFF = ("fsync", "full_page_writes", "autovacuum")


@contextmanager
def running_postgres(data_dir):
    """Yields its superuser's URL. Nodes get theirs from `create_database`."""
    with private_postgres(data_dir) as url:
        asyncio.run(_tune(url))
        yield url


async def _tune(url):
    login = urlsplit(url)
    password = f"PASSWORD '{_cheap_verifier(login.password)}'"
    await query(url, f"ALTER ROLE {login.username} {password}")
    await query(url, f"CREATE ROLE {ORDINARY_ROLE} LOGIN {password}")
    for setting in _TURNED_OFF:
        await query(url, f"ALTER SYSTEM SET {setting} = off")
    await query(url, "SELECT pg_reload_conf()")


def _cheap_verifier(password):
    """The password as SCRAM stores it, but hashed once: the usual 4,096 rounds are most of the cost of connecting."""
    salt = b"tests"
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    stored_key = hashlib.sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
    parts = (salt, stored_key, hmac.digest(salted, b"Server Key", "sha256"))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*(base64.b64encode(part).decode() for part in parts))
