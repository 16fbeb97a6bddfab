"""What the operator does from the command line, beside any running nodes."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from .accounts.passwords import Passwords
from .accounts.store import find_account, set_password
from .database import Connection, open_pool
from .errors import CannotStart
from .logs import configure_logs
from .migrations import migrate
from .moderation.acts import log_act
from .private.postgres import private_postgres
from .settings import read_settings

T = TypeVar("T")


@contextmanager
def database_in_use(data_dir: Path, may_be_new: bool = False) -> Iterator[str]:
    """Its URL. A private Postgres is shared with a running node, or run for as long as this takes."""
    configure_logs()
    if url := read_settings().database_url:
        yield url
    elif may_be_new or (data_dir / "postgres").is_dir():
        with private_postgres(data_dir) as url:
            yield url
    else:
        raise CannotStart(f"there is no database in {data_dir}: give the server's --data-dir, or set DATABASE_URL")


def in_a_transaction(data_dir: Path, act: Callable[[Connection], Awaitable[T]]) -> T:
    async def run(url: str) -> T:
        pool = await open_pool(url, size=1, patience_s=3600)
        try:
            await migrate(pool)
            async with pool.acquire() as connection, connection.transaction():
                await connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                return await act(connection)
        finally:
            await pool.close()

    with database_in_use(data_dir) as url:
        return asyncio.run(run(url))


async def reset_password(connection: Connection, name: str) -> str:
    """Returns the new one. Every login ends."""
    player_id, password, passwords = await _account_id(connection, name), secrets.token_hex(8), Passwords()
    await set_password(connection, player_id, await passwords.hash(password), spared=None)
    await log_act(connection, None, "reset_password", player_id)
    passwords.close()
    return password


async def set_moderator(connection: Connection, name: str, is_moderator: bool) -> None:
    player_id = await _account_id(connection, name)
    await connection.execute("UPDATE players SET moderator = $2 WHERE id = $1", player_id, is_moderator)
    await log_act(connection, None, "appoint" if is_moderator else "stand_down", player_id)


async def _account_id(connection: Connection, name: str) -> str:
    account = await find_account(connection, name.encode(errors="replace").decode())
    if account is None or account["password_hash"] is None:
        raise CannotStart(f"no person's account is named {name!r}")
    return str(account["id"])
