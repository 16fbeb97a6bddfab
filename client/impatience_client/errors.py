from impatience_protocol.documents import Problem
from impatience_protocol.messages import Error, SeatError


class ClientError(Exception):
    """The base of this package's errors."""


class Refused(ClientError):
    """The server said no. `code` is the protocol's name for the reason.

    If the server gave them, `limit` is the bound that the request ran into, and `retry_after_s` is how long to wait.
    """

    def __init__(self, code: str, message: str, *, limit: int | None = None, retry_after_s: int | None = None) -> None:
        super().__init__(message)
        self.code = code
        self.limit = limit
        self.retry_after_s = retry_after_s


class Unreachable(ClientError):
    """The server doesn't answer, or what answers is not an Impatience server."""


class BotFailed(ClientError):
    """In `compare`, one's own bot raised, or made a move that isn't legal. `seed` is the deal on which it did."""

    def __init__(self, message: str, seed: str) -> None:
        super().__init__(message)
        self.seed = seed


def refused(said: Error | SeatError | Problem) -> Refused:
    code = said.error if isinstance(said, Problem) else said.code
    return Refused(code, said.message, limit=said.limit, retry_after_s=said.retry_after_s)
