"""Games with known faults in them, for the review to find."""

from impatience_engine import Game, SeatStatus
from impatience_engine.race import SeatResult, places
from impatience_engine.seeds import clean_seed, commitment
from tests.engine.tables import winning_game


def after(variant, seed, moves):
    game = Game(variant, seed)
    for move in moves:
        game.play(move)
    return game


def paced(moves, gap_ms=500, stalls=None):
    """Each move with the time since the one before. `stalls` adds time before the move with that index."""
    return [(gap_ms + (stalls or {}).get(index, 0), move) for index, move in enumerate(moves)]


def round_the_stock(game):
    """The draws that bring the stock and the waste back to where they are. The game is left there."""
    piles, draws = game.view().piles, []
    while not draws or game.view().piles != piles:
        game.play("draw")
        draws.append("draw")
    return draws


def replay_of(variant, seed, *plays, endings=None, aborted=False):
    """A replay of these paced moves. A seat that hasn't cleared has its ending, or else plays until the first clear."""
    endings = endings or {}
    timelines = [[(sum(gap for gap, _ in play[: n + 1]), move) for n, (_, move) in enumerate(play)] for play in plays]
    clears = [line[-1][0] for line in timelines if after(variant, seed, [move for _, move in line]).is_cleared]
    seats = []
    for number, timeline in enumerate(timelines):
        is_cut_off = clears and number not in endings
        moves = [(ms, move) for ms, move in timeline if not is_cut_off or ms <= min(clears)]
        game = Game(variant, seed)
        for ms, move in moves:
            game.play(move, ms)
        seat = {"player": f"p{number}", "name": f"Seat {number}", "ghost": False, "hints": 0, "moves": moves}
        seat["status"] = "cleared" if game.is_cleared else endings.get(number, "unfinished")
        seat["done_ms"] = min(clears) if is_cut_off else moves[-1][0] if moves else 0
        seats.append(seat | {"peak": game.peak, "time_ms": game.peak_ms, "score": game.score, "undos": game.undos})
    earned = places([SeatResult(SeatStatus(seat["status"]), seat["peak"], seat["time_ms"]) for seat in seats])
    return {
        "format": "impatience-replay",
        "version": 1,
        "race": "2222222222",
        "started_at": "2026-01-01T00:00:00Z",
        "variant": variant,
        "seed": seed,
        "commitment": commitment(variant, seed),
        "time_limit_s": 3600,
        "aborted": aborted,
        "seats": [seat | {"place": None if aborted else place} for seat, place in zip(seats, earned, strict=True)],
    }


def win_of(variant):
    seed, moves = winning_game(variant)
    return clean_seed(seed), moves


SEED, WIN = win_of("klondike-1")


def dead_end(variant):
    """A seed, and a short way to a table with no hint left."""
    for seed in map(str, range(1000)):
        game, moves = Game(variant, seed), []
        while (move := game.hint()) and len(moves) < 30:
            game.play(move)
            moves.append(move)
        if not move:
            return seed, moves
    raise AssertionError("no deal ends so soon")
