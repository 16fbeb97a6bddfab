"""Rated players and their ratings."""

RATINGS = """SELECT (SELECT array_agg(ratings::text ORDER BY player_id, variant) FROM ratings),
                    (SELECT array_agg(ARRAY[rating, rating_change] ORDER BY id) FROM seats)"""


def players(board):
    return [entry["player"]["id"] for entry in board]
