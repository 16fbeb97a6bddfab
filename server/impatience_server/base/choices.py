from collections.abc import Iterable

from impatience_engine.errors import quoted

from .errors import Code, Refusal


def read_choice(field: str, typed: str, choices: Iterable[str]) -> str:
    """Returns the choice that was typed, or refuses. Letter case is ignored, and a space or hyphen counts as `_`."""
    word = "_".join(typed.lower().replace("-", " ").split())
    if word not in list(choices):
        raise Refusal(Code.MALFORMED, f"expected {field} to be one of {', '.join(choices)}, but got {quoted(typed)}")
    return word
