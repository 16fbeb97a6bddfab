"""Routes for the bots that an account owns."""

from starlette.requests import Request

from impatience_protocol.documents import Credentials, NewName, Player

from ...base.database import transaction
from ...base.errors import Code, Refusal
from ...base.ids import no_such
from ...base.limits import MAX_TOKENS_A_BOT
from ...node import Node
from ...players import accounts
from ...players.identity import token_hash
from ...players.lookalikes import clean_account_name
from ...players.tokens import issue_token, list_tokens, revoke_token
from ..routing import Parameter, Routes

routes = Routes("accounts")


async def _require_person(node: Node, caller: Player) -> None:
    if not caller.account or caller.bot:
        raise Refusal(Code.NEEDS_ACCOUNT, "that needs a person's account: sign up first")


@routes.post("/api/me/bots", guard=_require_person, statuses=(201,), refusals=(409,))
async def add_own_bot(node: Node, request: Request, caller: Player, body: NewName) -> Credentials:
    """Make a bot's account."""
    name = clean_account_name(body.name)
    async with transaction(node.pool) as connection:
        await accounts.lock_login(connection, caller.id, token_hash(request.headers))
        return await accounts.add_bot(connection, caller.id, name)


@routes.post("/api/me/bots/{player}/tokens", guard=_require_person, statuses=(201,))
async def add_bot_token(node: Node, caller: Player, player_id: str) -> Credentials:
    """Give a bot another token."""
    async with transaction(node.pool) as connection:
        name = await accounts.lock_own_bot(connection, caller.id, player_id)
        if len(await list_tokens(connection, player_id)) >= MAX_TOKENS_A_BOT:
            raise Refusal(
                Code.TOO_MANY, f"a bot has at most {MAX_TOKENS_A_BOT} tokens: revoke one", limit=MAX_TOKENS_A_BOT
            )
        return Credentials(player_id, name, await issue_token(connection, player_id))


@routes.delete(
    "/api/me/bots/{player}/tokens/{token}",
    guard=_require_person,
    parameters={"token": Parameter("A token's id, from GET /api/me", {"type": "string", "minLength": 1})},
)
async def revoke_bot_token(node: Node, caller: Player, player_id: str, token: str) -> None:
    """Revoke a bot's token."""
    token_id = token.strip().lower()
    async with transaction(node.pool) as connection:
        await accounts.lock_own_bot(connection, caller.id, player_id)
        if token_id not in [each.id for each in await list_tokens(connection, player_id)]:
            raise no_such("token", token_id)
        await revoke_token(connection, player_id, token_id)
    await node.identity.announce_revocations()


@routes.delete("/api/me/bot-tokens", guard=_require_person)
async def revoke_all_bot_tokens(node: Node, caller: Player) -> None:
    """Revoke every token of all the caller's bots. A new password doesn't."""
    async with transaction(node.pool) as connection:
        await accounts.revoke_bots_tokens(connection, caller.id)
    await node.identity.announce_revocations()
