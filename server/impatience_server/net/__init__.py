"""Websockets and HTTP connections, and their rate limits. Only this package may call a library's internals."""
