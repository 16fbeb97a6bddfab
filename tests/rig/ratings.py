"""Rated players and their ratings."""

import asyncio

from impatience_server.lobby.booking import LOCK

RATINGS = """SELECT (SELECT array_agg(ratings::text ORDER BY player_id, variant) FROM ratings),
                    (SELECT array_agg(ARRAY[rating, rating_change] ORDER BY id) FROM seats)"""


def players(board):
    return [entry["player"]["id"] for entry in board]


async def age_seeks(node):
    """Has everyone in the queue accept a rival of any rating."""
    async with node.transaction() as connection:
        # Pairing locks the same rows, in an order of its own.
        await connection.execute(LOCK)
        await connection.execute("UPDATE seeks SET created_at = created_at - interval '8 s'")


async def match_at_any_ratings(wire, node, accounts):
    """As `wire.match`, for a rated race of Vegas."""
    pairing = asyncio.create_task(wire.match(node, accounts, "vegas", rated=True))
    while not pairing.done():
        await age_seeks(node)
        await asyncio.wait([pairing], timeout=0.1)
    return pairing.result()
