"""Which language a visitor reads."""

from contextlib import suppress

from starlette.requests import Request

from impatience_protocol.documents import Player

from ..base.database import Pool
from ..base.languages import DEFAULT_LANGUAGE, Language, languages
from .preferences import load_account_preferences, preferences_of


async def language_of_caller(request: Request, pool: Pool, caller: Player) -> Language:
    """Returns the language of the caller's pages, which an account may have chosen on another device."""
    if caller.account:
        await load_account_preferences(request, pool, caller.id)
    return language_of(request)


def language_of(request: Request) -> Language:
    """Returns the visitor's own choice, or else their browser's, or else English."""
    known = languages()
    if chosen := known.get(preferences_of(request).get("language", "")):
        return chosen
    best, best_weight = DEFAULT_LANGUAGE, 0.0
    for entry in request.headers.get("accept-language", "").lower().replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        with suppress(ValueError):
            if (code := tag.partition("-")[0]) in known and float(weight or 1) > best_weight:
                best, best_weight = code, float(weight or 1)
    return known[best]
