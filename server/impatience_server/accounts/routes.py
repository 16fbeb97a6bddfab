from typing import Final

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from impatience_protocol.codec import Reader
from impatience_protocol.documents import Credentials, NewName, Player
from impatience_protocol.ladder import Farewell, Login, NewPassword

from ..api import address, answer, as_download, caller, node_of, path_id, read_body, reader, transaction
from ..database import Connection
from ..errors import Code, Refusal
from ..ids import no_such
from ..limits import MAX_BLOCKS, MAX_TOKENS_A_BOT
from ..players.identity import COOKIE, token_hash
from ..players.routes import with_cookie
from ..players.tokens import issue_token, list_tokens, revoke_token
from . import store
from .names import clean_account_name, login_key, refuse_if_taken
from .own_data import describe_me, export_of

_LOGIN: Final[Reader[Login]] = Reader(Login)
_NEW_PASSWORD: Final[Reader[NewPassword]] = Reader(NewPassword)
_FAREWELL: Final[Reader[Farewell]] = Reader(Farewell)
_NEW_NAME: Final[Reader[NewName]] = Reader(NewName)


async def sign_up(request: Request) -> Response:
    node, wanted = node_of(request), await read_body(request, _LOGIN)
    is_someone = "authorization" in request.headers or ("origin" in request.headers and await reader(request))
    guest = await caller(request) if is_someone else None
    name = clean_account_name(wanted.name)
    await refuse_if_taken(node.pool, name)
    await node.throttle.admit_guest(address(request))
    password_hash = await node.passwords.hash(wanted.password)
    async with transaction(request) as connection:
        if guest:
            await _hold_login(connection, request, guest)
        account = await store.sign_up(connection, guest.id if guest else None, name, password_hash)
    return with_cookie(request, answer(account, 201), account.token)


async def log_in(request: Request) -> Response:
    asked = await read_body(request, _LOGIN)
    row = await store.find_account(node_of(request).pool, asked.name)
    stored = await _check_password(request, asked.name, asked.password, row["password_hash"] if row else None)
    assert row
    async with transaction(request) as connection:
        account = Credentials(row["id"], row["name"], await store.log_in(connection, row["id"], stored))
    return with_cookie(request, answer(account), account.token)


async def log_out(request: Request) -> Response:
    player = await caller(request)
    await revoke_token(node_of(request).pool, player.id, token_hash(request.headers).hex())
    return await _after_revoking(request, is_own_token=True)


async def change_password(request: Request) -> Response:
    player, wanted = await caller(request), await read_body(request, _NEW_PASSWORD)
    if not player.account:
        raise Refusal(Code.NEEDS_ACCOUNT, "a guest has no password: sign up first")
    await _check_own_password(request, player, wanted.old_password)
    password_hash = await node_of(request).passwords.hash(wanted.new_password)
    async with transaction(request) as connection:
        await _hold_login(connection, request, player)
        await store.set_password(connection, player.id, password_hash, spared=token_hash(request.headers))
    return await _after_revoking(request)


async def delete_me(request: Request) -> Response:
    player, farewell = await caller(request), await read_body(request, _FAREWELL)
    if player.account:
        await _check_own_password(request, player, farewell.password)
    async with transaction(request) as connection:
        await _hold_login(connection, request, player)
        await store.erase(connection, player.id)
    return await _after_revoking(request, is_own_token=True)


async def show_me(request: Request) -> Response:
    return answer(await describe_me(node_of(request).pool, await reader(request) or await caller(request)))


async def export_me(request: Request) -> Response:
    node, player = node_of(request), await reader(request) or await caller(request)
    node.throttle.admit_heavy_work(player.id)
    response = Response(await export_of(node.pool, player.id), 200, {"cache-control": "no-store"}, "application/json")
    return as_download(response, f"impatience-{player.id}.json")


async def add_bot(request: Request) -> Response:
    owner = await _person(request)
    name = clean_account_name((await read_body(request, _NEW_NAME)).name)
    async with transaction(request) as connection:
        await _hold_login(connection, request, owner)
        return answer(await store.add_bot(connection, owner.id, name), 201)


async def add_bot_token(request: Request) -> Response:
    owner = await _person(request)
    async with transaction(request) as connection:
        bot_id, name = await _own_bot(connection, owner, path_id(request, "player"))
        if len(await list_tokens(connection, bot_id)) >= MAX_TOKENS_A_BOT:
            raise Refusal(Code.TOO_MANY, f"a bot has at most {MAX_TOKENS_A_BOT} tokens: revoke one")
        return answer(Credentials(bot_id, name, await issue_token(connection, bot_id)), 201)


async def revoke_bot_token(request: Request) -> Response:
    owner, token_id = await _person(request), request.path_params["token"].strip().lower()
    async with transaction(request) as connection:
        bot_id, _ = await _own_bot(connection, owner, path_id(request, "player"))
        if token_id not in [token.id for token in await list_tokens(connection, bot_id)]:
            raise no_such("token", token_id)
        await revoke_token(connection, bot_id, token_id)
    return await _after_revoking(request)


async def set_block(request: Request) -> Response:
    player = await caller(request)
    other = await node_of(request).players.by_id(path_id(request, "player"))
    async with transaction(request) as connection:
        await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", player.id)
        await connection.execute("DELETE FROM blocks WHERE player_id = $1 AND blocked_id = $2", player.id, other.id)
        if request.method == "PUT":
            if await connection.fetchval("SELECT count(*) FROM blocks WHERE player_id = $1", player.id) >= MAX_BLOCKS:
                raise Refusal(Code.TOO_MANY, f"a block list holds {MAX_BLOCKS} players: unblock someone")
            await connection.execute("INSERT INTO blocks VALUES ($1, $2)", player.id, other.id)
    return answer({})


async def _person(request: Request) -> Player:
    player = await caller(request)
    if not player.account or player.bot:
        raise Refusal(Code.NEEDS_ACCOUNT, "that needs a person's account: sign up first")
    return player


async def _hold_login(connection: Connection, request: Request, player: Player) -> None:
    """The login may have ended while the body arrived or a password was hashed. From here on, its ending waits."""
    await connection.execute("SELECT FROM players WHERE id = $1 FOR NO KEY UPDATE", player.id)
    if not await connection.fetchval("SELECT true FROM tokens WHERE hash = $1", token_hash(request.headers)):
        raise Refusal(Code.UNAUTHORIZED, "this login has ended: log in again")


async def _own_bot(connection: Connection, owner: Player, bot_id: str) -> tuple[str, str]:
    row = await connection.fetchrow(
        "SELECT name, banned FROM players WHERE id = $1 AND owner_id = $2 FOR NO KEY UPDATE", bot_id, owner.id
    )
    if row is None:
        raise no_such("bot of yours", bot_id)
    if row["banned"]:
        raise Refusal(Code.BANNED, "a moderator has banned this bot")
    return bot_id, row["name"]


async def _check_own_password(request: Request, player: Player, password: str) -> None:
    stored = await node_of(request).pool.fetchval("SELECT password_hash FROM players WHERE id = $1", player.id)
    await _check_password(request, player.name, password, stored)


async def _check_password(request: Request, name: str, password: str, stored: str | None) -> str:
    node = node_of(request)
    async with node.throttle.attempting_login(login_key(name), address(request)):
        if not await node.passwords.matches(password, stored) or stored is None:
            raise store.wrong_password()
    return stored


async def _after_revoking(request: Request, is_own_token: bool = False) -> Response:
    await node_of(request).identity.announce_revocations()
    response = answer({})
    if is_own_token:
        response.delete_cookie(COOKIE)
    return response


ROUTES = [
    Route("/api/accounts", sign_up, methods=["POST"]),
    Route("/api/login", log_in, methods=["POST"]),
    Route("/api/logout", log_out, methods=["POST"]),
    Route("/api/me", show_me),
    Route("/api/me/export", export_me),
    Route("/api/me/password", change_password, methods=["PUT"]),
    Route("/api/me/delete", delete_me, methods=["POST"]),
    Route("/api/me/bots", add_bot, methods=["POST"]),
    Route("/api/me/bots/{player}/tokens", add_bot_token, methods=["POST"]),
    Route("/api/me/bots/{player}/tokens/{token}", revoke_bot_token, methods=["DELETE"]),
    Route("/api/me/blocks/{player}", set_block, methods=["PUT", "DELETE"]),
]
