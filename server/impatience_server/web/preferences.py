"""Which settings a request is answered with: the account's, and beneath them the device's."""

from starlette.requests import Request

from ..base.database import Pool
from ..players.identity import own_cookies
from ..players.preferences import allowed_values, read_preferences


def chosen_on_device(request: Request, prefix: str = "impatience_") -> dict[str, str]:
    cookies = own_cookies(";".join(request.headers.getlist("cookie")))
    return {name: value for name, values in allowed_values().items() if (value := cookies.get(prefix + name)) in values}


async def load_account_preferences(request: Request, pool: Pool, player_id: str) -> None:
    """A choice that this device hasn't yet managed to save is newer than the stored one."""
    stored = await read_preferences(pool, player_id)
    known = {name: value for name, value in stored.items() if value in allowed_values().get(name, ())}
    request.state.account_preferences = known | chosen_on_device(request, "impatience_unsaved_")


def preferences_of(request: Request) -> dict[str, str]:
    """Returns the settings that have been chosen."""
    return chosen_on_device(request) | getattr(request.state, "account_preferences", {})
