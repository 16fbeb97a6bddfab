"""Routes for the settings that follow an account from device to device."""

from impatience_protocol.documents import Player
from impatience_protocol.ladder import Preferences

from ...base.errors import Code, Refusal
from ...node import Node
from ...players.preferences import clean_preferences, read_preferences, save_preferences
from ..routing import Routes

routes = Routes("accounts")


@routes.get("/api/me/preferences")
async def show_preferences(node: Node, caller: Player) -> Preferences:
    """Get the site's settings that the caller's account has chosen."""
    return Preferences(await read_preferences(node.pool, caller.id))


@routes.patch("/api/me/preferences")
async def change_preferences(node: Node, caller: Player, body: Preferences) -> Preferences:
    """Change some of an account's settings, and keep the others."""
    if not caller.account:
        raise Refusal(Code.NEEDS_ACCOUNT, "a guest's settings stay on the device: sign up first")
    await save_preferences(node.pool, caller.id, clean_preferences(body.chosen))
    return await show_preferences(node, caller)
