"""The browser's judgements of a player's games, against the engine's."""

import msgspec

from impatience_engine import Game
from impatience_engine.variants import VARIANTS
from tests.rig.javascript import evaluate

_JUDGE = """async (scripts, games) => {
    const { resume, follow } = await import(`${scripts}/engine/game.js`);
    const { isStuck } = await import(`${scripts}/engine/stuck.js`);
    return games.map(([variant, deal, moves]) => {
        let position = resume(variant, deal, null);
        return moves.map(([move, up]) => isStuck((position = follow(position, move, up)).table));
    });
}"""
_LEVELS = """async (scripts, histories) => {
    const { levelLike } = await import(`${scripts}/race/room/bot_level.js`);
    return histories.map((races) => levelLike(races, "me", "klondike-1"));
}"""


def test_a_table_is_called_stuck_when_the_hints_run_out_and_never_before():
    games, are_lost = [], []
    for variant in VARIANTS:
        for seed in range(12):
            game, moves = Game(variant, f"stuck {seed}"), []
            deal = msgspec.to_builtins(game.view())
            while move := game.hint():
                moves.append((move, game.play(move)))
            games.append((variant, deal, moves))
            are_lost.append(not game.is_cleared)
    told = set()
    for (variant, _, moves), is_lost, verdicts in zip(games, are_lost, evaluate(_JUDGE, games), strict=True):
        if VARIANTS[variant].own_hints:
            # FreeCell's hints go on shifting cards when none can get home, and may give up when some can.
            later = moves[verdicts.index(True) + 1 :] if any(verdicts) else []
            assert not [move for move, _ in later if move.endswith(">f") or move == "auto"]
        else:
            assert verdicts == [False] * (len(moves) - 1) + [is_lost], (variant, moves)
        told |= {variant} if verdicts[-1] else set()
    assert told == VARIANTS.keys()


def test_the_bot_on_offer_goes_by_the_middle_of_the_last_games():
    def game(minutes, variant="klondike-1", **more):
        status, time_ms = "cleared" if minutes else "stopped", minutes * 60_000
        seat = {"player": {"id": "me"}, "status": status, "time_ms": time_ms, "moves": 99, "hints": 0}
        return {"variant": variant, "seats": [seat | more]}

    histories = {
        None: [game(2, "vegas"), game(2, hints=3), game(2, ghost=True), game(0, moves=2)],
        "hard": [game(2.5), game(0), game(2)],
        "medium": [game(4), game(2), game(7), game(0), game(4), game(0), game(0)],
        "easy": [game(0), game(0), game(2)],
    }
    assert evaluate(_LEVELS, list(histories.values())) == list(histories)
