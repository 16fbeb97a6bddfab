class EngineError(ValueError):
    """Input that the rules refuse. The message says why, and names no hidden card."""


class BadSeed(EngineError):
    """The text can't be a seed."""


class UnknownVariant(EngineError):
    """No variant has this name."""


class NoSolver(EngineError):
    """The solver can't decide the deals of this variant."""


class UnreadableMove(EngineError):
    """The text is not in the move notation."""


class IllegalMove(EngineError):
    """The move is readable, but not allowed in this position."""


class BadReplay(EngineError):
    """The replay can't be read, or doesn't follow from its moves."""


def quoted(text: str, limit: int = 40) -> str:
    """Someone's text, made safe and short enough to repeat in a message."""
    return repr(text if len(text) <= limit else text[:limit] + "…")
