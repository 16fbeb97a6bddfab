"""Which language a visitor reads."""

from contextlib import suppress
from typing import Final

from starlette.requests import Request

LANGUAGES: Final = {"en": "English", "ru": "Русский"}


def language_of(request: Request) -> str:
    """Their own choice, else their browser's, else English."""
    if (chosen := request.cookies.get("impatience_language", "")) in LANGUAGES:
        return chosen
    best, best_weight = "en", 0.0
    for entry in request.headers.get("accept-language", "").lower().replace(" ", "").split(","):
        tag, _, weight = entry.partition(";q=")
        with suppress(ValueError):
            if (language := tag.partition("-")[0]) in LANGUAGES and float(weight or 1) > best_weight:
                best, best_weight = language, float(weight or 1)
    return best
