"""Routes for signing up, logging in, and looking after one's own account."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from starlette.requests import Request

from impatience_protocol.documents import Credentials, Player
from impatience_protocol.ladder import (
    Deletion,
    Entrance,
    Login,
    Me,
    NewAccount,
    NewPassword,
    OwnPassword,
    Recovery,
    RecoveryCode,
)

from ...base.background import logging_failure
from ...base.database import Connection, transaction
from ...base.errors import Code, Refusal
from ...base.ids import read_number
from ...messaging.inbox import mark_read
from ...node import Node
from ...players import accounts, recovery
from ...players.blocks import add_block, remove_block
from ...players.identity import token_hash
from ...players.lookalikes import clean_account_name, login_key, refuse_if_taken
from ...players.own_data import describe_me, export_of
from ...players.preferences import save_preferences
from ...players.steps import BLOCK, LEAVING
from ...players.store import banned_holder
from ...players.tokens import end_login, issue_ended_token
from ...races.joining import join_account
from ...tournaments.entering.handover import stages_awaiting_heir
from ..api import Reply, client_address, problem, require_caller
from ..cookies import with_login_cookie, without_login_cookie
from ..preferences import chosen_on_device
from ..routing import Parameter, Routes

routes = Routes("accounts")


@routes.post("/api/accounts", statuses=(201,), refusals=(401, 403, 409))
async def sign_up(node: Node, request: Request, reader: Player | None, body: Login) -> Reply[NewAccount]:
    """Make an account. A calling guest keeps their id and races, and their two tokens are one login."""
    has_login = "authorization" in request.headers or ("origin" in request.headers and reader is not None)
    guest_id = (await require_caller(request)).id if has_login else None
    if reader is None:
        await node.identity.refuse_the_banned(request.headers)
    name = clean_account_name(body.name)
    await refuse_if_taken(node.pool, name)
    await node.throttle.admit_guest(client_address(request))
    password_hash = await node.passwords.hash(body.password)
    async with transaction(node.pool) as connection:
        if guest_id:
            await accounts.lock_login(connection, guest_id, token_hash(request.headers))
        made = await accounts.sign_up(connection, guest_id, name, password_hash, node.steps)
        account = NewAccount(made.id, made.name, made.token, await recovery.renew_recovery_code(connection, made.id))
        await save_preferences(connection, account.id, chosen_on_device(request))
    return with_login_cookie(request, Reply(account), account.token)


@routes.post("/api/login", refusals=(401, 403))
async def log_in(node: Node, request: Request, reader: Player | None, body: Entrance) -> Reply[Credentials]:
    """Get a token. The races and tournament entries of the calling guest, if there is one, join the account.

    A banned player is refused, but gets a cookie with which they can export and delete their data.
    """
    row = await accounts.find_account(node.pool, body.name)
    stored = await _check_password(node, request, body.name, body.password, row["password_hash"] if row else None)
    assert row
    if row["banned"]:
        refusal = problem(accounts.banned_account())
        return with_login_cookie(request, refusal, await issue_ended_token(node.pool, row["id"]))
    async with _leaving_guest(node, _calling_guest(request, reader), row["id"], body.join_guest) as connection:
        account = Credentials(row["id"], row["name"], await accounts.log_in(connection, row["id"], stored))
    return with_login_cookie(request, Reply(account), account.token)


@routes.post("/api/recover", statuses=(201,), refusals=(401, 403))
async def recover(node: Node, request: Request, reader: Player | None, body: Recovery) -> Reply[NewAccount]:
    """Set a new password with a recovery code, end every login, and get a new token and a new code."""
    row = await accounts.find_account(node.pool, body.name)
    async with node.throttle.attempting_recovery(login_key(body.name), client_address(request)):
        if row is None or row["recovery_hash"] != recovery.code_hash(body.recovery_code):
            raise recovery.wrong_recovery_code()
    password_hash = await node.passwords.hash(body.password)
    async with _leaving_guest(node, _calling_guest(request, reader), row["id"], body.join_guest) as connection:
        account = await recovery.recover(connection, row["id"], body.recovery_code, password_hash)
    await node.identity.announce_revocations()
    return with_login_cookie(request, Reply(account), account.token)


@routes.post("/api/logout")
async def log_out(node: Node, request: Request, caller: Player) -> Reply[None]:
    """End the caller's login, with the guest's token that it began from."""
    await end_login(node.pool, caller.id, token_hash(request.headers))
    await node.identity.announce_revocations()
    return without_login_cookie(Reply(None))


@routes.get("/api/me")
async def show_me(node: Node, caller: Player) -> Me:
    """Get the caller, with their bots and blocks."""
    return await describe_me(node.pool, caller)


@routes.get("/api/me/export", even_if_banned=True)
async def export_me(node: Node, caller: Player) -> Reply[dict[str, Any]]:
    """Download everything that is held about the caller, who may be banned."""
    node.throttle.admit_heavy_work(caller.id)
    export = await export_of(node.pool, caller.id, node.steps)
    return Reply.encoded(export).as_download(f"impatience-{caller.id}.json")


@routes.put("/api/me/password")
async def change_password(node: Node, request: Request, caller: Player, body: NewPassword) -> None:
    """Change the caller's password, and end their other logins."""
    if not caller.account:
        raise Refusal(Code.NEEDS_ACCOUNT, "a guest has no password: sign up first")
    await _check_own_password(node, request, caller, body.old_password)
    password_hash = await node.passwords.hash(body.new_password)
    async with transaction(node.pool) as connection:
        await accounts.lock_login(connection, caller.id, token_hash(request.headers))
        await accounts.set_password(connection, caller.id, password_hash, spared=token_hash(request.headers))
    await node.identity.announce_revocations()


@routes.post("/api/me/recovery-code", statuses=(201,))
async def renew_recovery_code(node: Node, request: Request, caller: Player, body: OwnPassword) -> RecoveryCode:
    """Get a new recovery code, in place of any earlier one."""
    if not caller.account:
        raise Refusal(Code.NEEDS_ACCOUNT, "a guest has no password to recover: sign up first")
    await _check_own_password(node, request, caller, body.password)
    async with transaction(node.pool) as connection:
        await accounts.lock_login(connection, caller.id, token_hash(request.headers))
        return RecoveryCode(await recovery.renew_recovery_code(connection, caller.id))


@routes.delete("/api/me/memos/{memo}", parameters={"memo": Parameter("A memo's id", {"type": "string"})})
async def dismiss_memo(node: Node, caller: Player, memo: str) -> None:
    """Say that the caller has read a memo."""
    await mark_read(node.pool, caller.id, [read_number(memo, "memo")])


@routes.post("/api/me/delete", refusals=(409,), even_if_banned=True)
async def delete_me(node: Node, request: Request, caller: Player, body: Deletion) -> Reply[None]:
    """Erase the caller, who may be banned. An account must give its password."""
    if caller.account:
        await _check_own_password(node, request, caller, body.password)
    async with transaction(node.pool) as connection:
        if not await banned_holder(connection, token_hash(request.headers)):
            await accounts.lock_login(connection, caller.id, token_hash(request.headers))
        await accounts.erase(connection, caller.id, node.steps)
    await node.identity.announce_revocations()
    return without_login_cookie(Reply(None))


@routes.put("/api/me/blocks/{player}")
async def block(node: Node, caller: Player, player_id: str) -> None:
    """Block a player, which also ends the challenges and follows between the two."""
    other = await node.players.by_id(player_id)
    async with transaction(node.pool) as connection:
        await add_block(connection, caller.id, other.id)
        await node.steps.run(BLOCK, connection, [caller.id, other.id])
    await node.challenger.end_between(caller.id, other.id)


@routes.delete("/api/me/blocks/{player}")
async def unblock(node: Node, caller: Player, player_id: str) -> None:
    """Unblock a player."""
    other = await node.players.by_id(player_id)
    async with transaction(node.pool) as connection:
        await remove_block(connection, caller.id, other.id)


@asynccontextmanager
async def _leaving_guest(node: Node, guest_id: str | None, account_id: str, joins: bool) -> AsyncIterator[Connection]:
    """The transaction of a login. The guest's entries move after it, and should that fail, by their deadlines."""
    async with transaction(node.pool) as connection:
        if guest_id:
            if joins:
                await join_account(connection, guest_id, account_id, node.steps)
            await node.steps.run(LEAVING, connection, [guest_id])
        yield connection
    if guest_id and joins:
        with logging_failure("handover"):
            for stage_id in await stages_awaiting_heir(node.pool, guest_id):
                await node.director.advance(stage_id)


def _calling_guest(request: Request, reader: Player | None) -> str | None:
    """Returns the id of the guest who sent this. As for any change, a cookie counts only with an `Origin`."""
    is_vouched_for = "origin" in request.headers or request.headers.get("authorization", "").lower().startswith(
        "bearer "
    )
    return reader.id if reader and not reader.account and is_vouched_for else None


async def _check_own_password(node: Node, request: Request, player: Player, password: str) -> None:
    await _check_password(node, request, player.name, password, await accounts.read_password_hash(node.pool, player.id))


async def _check_password(node: Node, request: Request, name: str, password: str, stored: str | None) -> str:
    """Returns the stored hash if the password matches it. A wrong password counts against the name and the address."""
    async with node.throttle.attempting_login(login_key(name), client_address(request)):
        if not await node.passwords.matches(password, stored) or stored is None:
            raise accounts.wrong_password()
    return stored
