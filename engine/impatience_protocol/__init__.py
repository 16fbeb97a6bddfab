"""Version 1 of the protocol: each document and message, defined once for the server and the client.

Not public as Python: `impatience_client` exports the types that its API returns.
"""
