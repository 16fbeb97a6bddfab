"""How often simulated hands and simulated scripts are flagged, and what judging costs. No person's play is used."""

import math
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate, count, islice
from statistics import median
from typing import Final, NamedTuple

from impatience_engine import Game
from impatience_engine.bots import Bot, Level
from impatience_engine.bots.chance import seeded_chance
from impatience_engine.bots.games import turns
from impatience_engine.fair_play import Judgement, judge
from impatience_engine.fair_play.arrivals import LONGEST_UNSEEN_STALL_MS
from impatience_engine.fair_play.knowledge import cards_needed, sends_a_safe_card
from impatience_engine.game import table_of
from impatience_engine.games.notation import WASTE
from impatience_engine.moves import parse_move
from impatience_engine.variants import VARIANTS
from impatience_server.base.limits import MAX_MOVES_A_SEAT


class Win(NamedTuple):
    variant: str
    seed: str
    moves: list[str]


class Play(NamedTuple):
    """What the server has of a seat."""

    moves: list[tuple[int, str]]
    silences: list[tuple[int, int]]


Racer = Callable[[Win, random.Random], Play]

_PAGES_BEAT_MS: Final = 160


def hand(win: Win, chance: random.Random, median_ms: int, outage_ms: int = 0, study_ms: int = 0) -> Play:
    """Taps the stock at about 90 ms, and now and then undoes. In an outage it plays on until it needs a new card."""
    game, moves, made_ms, awaited = Game(win.variant, win.seed), list[tuple[int, str]](), float(study_ms), set[int]()
    line = _with_second_thoughts(win, chance)
    fails_at, down_ms, up_ms = chance.randrange(len(line)) if outage_ms else None, 0, 0
    for index, text in enumerate(line):
        if index == fails_at:
            down_ms, up_ms = round(made_ms), round(made_ms) + outage_ms
        before = table_of(game)
        turned = game.play(text)
        if ">" in text and awaited.intersection(cards_needed(before, parse_move(text), table_of(game))):
            made_ms = max(made_ms, up_ms)
        made_ms += chance.gauss(90, 10) if text == "draw" else median_ms * chance.lognormvariate(0, 0.45)
        if made_ms < up_ms and game.showed_new_card:
            awaited.update(table_of(game).piles[WASTE if text == "draw" else parse_move(text).source][-len(turned) :])
        arrived_ms = round(max(made_ms, up_ms) + chance.expovariate(1 / 15))
        moves.append((max(arrived_ms, moves[-1][0] if moves else 0), text))
    return Play(moves, [(down_ms, up_ms)] if outage_ms > LONGEST_UNSEEN_STALL_MS else [])


def helped_hand(win: Win, chance: random.Random, median_ms: int) -> Play:
    """A hand whose page plays every card that may be safe, on its own beat. The hand doesn't wait for the page."""
    game, moves, made_ms, hand_ms = Game(win.variant, win.seed), list[tuple[int, str]](), 0.0, 0.0
    for text in win.moves:
        if text == "auto" or sends_a_safe_card(table_of(game), parse_move(text)):
            made_ms += _PAGES_BEAT_MS
        else:
            hand_ms += chance.gauss(90, 10) if text == "draw" else median_ms * chance.lognormvariate(0, 0.45)
            made_ms = hand_ms = max(hand_ms, made_ms + 40)
        game.play(text)
        moves.append((max(round(made_ms + chance.expovariate(1 / 5)), moves[-1][0] if moves else 0), text))
    return Play(moves, [])


def script(win: Win, chance: random.Random, pause_ms: int, jitter_ms: int = 0) -> Play:
    return Play(_timed(win.moves, lambda: pause_ms + chance.uniform(0, jitter_ms)), [])


def burst(win: Win, _: random.Random, is_silent: bool) -> Play:
    return Play([(50_000, move) for move in win.moves], [(0, 50_000)] if is_silent else [])


def scout(win: Win, chance: random.Random, median_ms: int) -> Play:
    """Looks through the stock at a hand's pace, restarts where it may, and plays the winning line."""
    look = _look_through_stock(win)
    pauses = [chance.gauss(400, 80) for _ in look] + [median_ms * chance.lognormvariate(0, 0.45) for _ in win.moves]
    return Play(_timed(look + win.moves, iter(pauses).__next__), [])


HANDS: Final[dict[str, Racer]] = {
    "A hand at a median 2.5 s a play": partial(hand, median_ms=2500),
    "A hand at 700 ms": partial(hand, median_ms=700),
    "A hand at 300 ms": partial(hand, median_ms=300),
    "A hand at 300 ms, after a minute of study": partial(hand, median_ms=300, study_ms=60_000),
    "A hand at 300 ms, with an unrecorded stall of 4 s": partial(hand, median_ms=300, outage_ms=4000),
    "A hand at 300 ms, with an outage of 20 s": partial(hand, median_ms=300, outage_ms=20_000),
    "A hand at 700 ms, with safe cards automatic": partial(helped_hand, median_ms=700),
    "A hand at 300 ms, with safe cards automatic": partial(helped_hand, median_ms=300),
}
SCRIPTS: Final[dict[str, Racer]] = {
    "A script at 0 to 60 ms a move": partial(script, pause_ms=0, jitter_ms=60),
    "A script at 680 to 720 ms": partial(script, pause_ms=680, jitter_ms=40),
    "One burst after 50 s of answered pings": partial(burst, is_silent=False),
    "One burst after 50 s of real silence": partial(burst, is_silent=True),
    "A look through the stock, a restart, and a line at 10 ms": partial(scout, median_ms=10),
}
_IMITATORS: Final[dict[str, Racer]] = {"The same look, and a line at a hand's 700 ms": partial(scout, median_ms=700)}


def judged(win: Win, racer: Racer, seed: int) -> Judgement:
    return judge(win.variant, win.seed, *racer(win, random.Random(seed)))


def measure(wins_a_variant: int, timings: int) -> None:
    wins = {variant: list(islice(_wins(variant), wins_a_variant)) for variant in VARIANTS}
    print(f"| Flagged, of {wins_a_variant * timings} | " + " | ".join(f"`{variant}`" for variant in wins) + " |")
    print("|---" * (len(wins) + 1) + "|")
    for name, racer in (HANDS | SCRIPTS | _IMITATORS).items():
        flagged = [
            sum(bool(judged(win, racer, seed).flags) for seed, win in enumerate(each * timings))
            for each in wins.values()
        ]
        print(f"| {name} | {' | '.join(map(str, flagged))} |", flush=True)
    for variant, each in wins.items():
        costs_ms = [_cost_ms(win, hand(win, random.Random(0), 700)) for win in each]
        print(f"CPU to judge a clear of {variant}: median {median(costs_ms):.1f} ms")
    for pattern in (["draw"], ["draw", "undo"]):
        longest = Play(_timed(pattern * (MAX_MOVES_A_SEAT // len(pattern)), lambda: 300), [])
        print(f"CPU to judge {MAX_MOVES_A_SEAT} moves of {pattern}: {_cost_ms(wins['klondike-1'][0], longest):.0f} ms")


def _cost_ms(win: Win, play: Play) -> float:
    began = time.process_time()
    judge(win.variant, win.seed, *play)
    return (time.process_time() - began) * 1000


def _wins(variant: str) -> Iterator[Win]:
    for seed in (f"judged-{number}" for number in count()):
        game = Game(variant, seed)
        moves = [move.text for _, move in turns(game, Bot(Level.MEDIUM, seeded_chance(seed)))]
        if game.is_cleared:
            yield Win(variant, seed, moves)


def _with_second_thoughts(win: Win, chance: random.Random) -> list[str]:
    if not VARIANTS[win.variant].allows_undo:
        return win.moves
    line = [*win.moves[: len(win.moves) // 2], "restart"] if chance.random() < 0.2 else []
    for move in win.moves[:-1]:
        line += [move, "undo", move] if chance.random() < 0.02 else [move]
    return [*line, win.moves[-1]]


def _look_through_stock(win: Win) -> list[str]:
    variant, stock = VARIANTS[win.variant], Game(win.variant, win.seed).view().piles.get("s")
    return (
        ["draw"] * math.ceil(len(stock) / variant.cards_a_draw) + ["restart"] if stock and variant.allows_undo else []
    )


def _timed(moves: list[str], pause_ms: Callable[[], float]) -> list[tuple[int, str]]:
    return list(zip(map(round, accumulate(pause_ms() for _ in moves)), moves, strict=True))
