"""What the operator does from the command line, beside any running nodes."""

import asyncio
import secrets
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TypeVar

from impatience_engine.seeds import PADDING
from impatience_protocol.ladder import Activity

from ..base.database import Connection, open_pool
from ..base.errors import CannotStart
from ..base.limits import MAX_NOTICE_LENGTH
from ..base.logs import configure_logs
from ..base.migrations import migrate, require_migrated
from ..base.settings import read_settings
from ..moderation.activity import recent_days
from ..moderation.log import log_act
from ..players import site_notice, standing
from ..players.accounts import find_account, set_password
from ..players.memos import leave_memo
from ..players.passwords import Passwords
from ..players.recovery import void_recovery_code
from .embedded.postgres import private_postgres

T = TypeVar("T")


@contextmanager
def database_in_use(data_dir: Path, may_be_new: bool = False) -> Iterator[str]:
    """Yields the database's URL. It shares a running node's embedded Postgres, or runs one until the block ends."""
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
            async with pool.acquire() as connection, connection.transaction():
                await require_migrated(connection)
                await connection.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
                return await act(connection)
        finally:
            await pool.close()

    with database_in_use(data_dir) as url:
        return asyncio.run(run(url))


def apply_migrations(data_dir: Path) -> bool:
    """Returns False if some must wait for the nodes of an older release to stop."""

    async def run(url: str) -> bool:
        pool = await open_pool(url, size=1)
        try:
            return not await migrate(pool)
        finally:
            pool.terminate()

    with database_in_use(data_dir) as url:
        return asyncio.run(run(url))


async def reset_password(connection: Connection, name: str) -> str:
    """Gives the account a random password, which it returns, and ends its logins and its recovery code."""
    player_id, password, passwords = await _account_id(connection, name), secrets.token_hex(8), Passwords()
    await set_password(connection, player_id, await passwords.hash(password), spared=None)
    await void_recovery_code(connection, player_id)
    await leave_memo(connection, player_id, "password_reset")
    await log_act(connection, None, "reset_password", player_id)
    passwords.close()
    return password


async def set_moderator(connection: Connection, name: str, is_moderator: bool) -> None:
    player_id = await _account_id(connection, name)
    await standing.set_moderator(connection, player_id, is_moderator)
    await log_act(connection, None, "appoint" if is_moderator else "stand_down", player_id)


async def post_notice(connection: Connection, typed: str, minutes: int | None) -> None:
    """The notice is shown until it is cleared or replaced, or for so many minutes."""
    lines = typed.encode(errors="replace").decode().strip(PADDING).splitlines()
    if not 0 < len(text := "\n".join(lines)) <= MAX_NOTICE_LENGTH:
        raise CannotStart(f"a notice has 1 to {MAX_NOTICE_LENGTH} characters, but this one has {len(text)}")
    await site_notice.post_notice(connection, text, timedelta(minutes=minutes) if minutes else None)


async def read_activity(connection: Connection, days: int) -> Activity:
    # The lobby brings in the bus and the sockets, which would slow the start of every other command.
    from ..lobby.overview import count_online

    return Activity(await count_online(connection), await recent_days(connection, days))


async def _account_id(connection: Connection, name: str) -> str:
    account = await find_account(connection, name.encode(errors="replace").decode())
    if account is None or account["password_hash"] is None:
        raise CannotStart(f"no person's account is named {name!r}")
    return str(account["id"])
