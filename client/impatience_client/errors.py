class ClientError(Exception):
    """The base of this package's errors."""


class Refused(ClientError):
    """The server said no. `code` is the protocol's name for the reason."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unreachable(ClientError):
    """The server doesn't answer, or what answers is not an Impatience server."""
