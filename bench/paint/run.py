"""Times each move from its last press to the end of the page's first frame that shows it, by Chromium's own trace.

That leaves out drawing the frame's pixels, which is the graphics processor's work.
"""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import Any, Final, NamedTuple

import msgspec
from playwright.async_api import Browser, async_playwright

from ..api import Api
from .player import Input, Player, Table
from .scenes import Scene, scenes

_TARGET_MS: Final = 50
_CHROMIUMS: Final = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-headless-shell", "google-chrome")
_MARK: Final = """() => {
    const notePress = ({ timeStamp }) => console.timeStamp(`pressed ${performance.now() - timeStamp}`);
    for (const type of ["pointerdown", "pointerup", "keydown"]) addEventListener(type, notePress, true);
    new MutationObserver(() => console.timeStamp("moved"))
        .observe(document.getElementById("moves"), { subtree: true, childList: true, characterData: true });
}"""


class Timing(NamedTuple):
    wait_ms: float
    thread_ms: float
    """The processor time of the page's thread. Without a slowdown, a busy machine hardly changes it."""


def _timings(events: list[dict[str, Any]]) -> Iterator[Timing]:
    pressed: dict[str, Any] = {}
    queued_ms, has_moved = 0.0, False
    for event in sorted(events, key=lambda event: event["ts"]):
        if event["name"] == "TimeStamp":
            mark, _, figure = event["args"]["data"]["message"].partition(" ")
            if mark == "pressed" and not has_moved:
                pressed, queued_ms = event, float(figure)
            has_moved |= mark == "moved"
        elif has_moved and event["name"] == "Commit" and event["tid"] == pressed["tid"]:
            has_moved = False
            wait_us = event["ts"] + event.get("dur", 0) - pressed["ts"]
            yield Timing(queued_ms + wait_us / 1000, (event["tts"] + event.get("tdur", 0) - pressed["tts"]) / 1000)


async def _trace(browser: Browser, player: Player, scene: Scene, moves: list[str], slowdown: int) -> list[Timing]:
    # A page that has just been opened is slower than one that has been played on.
    for move, cards in scene.warm_up:
        await player.make(move, cards)
    await player.page.evaluate(_MARK)
    await browser.start_tracing(categories=["devtools.timeline", "disabled-by-default-devtools.timeline"])
    await player.devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
    for move in moves:
        await player.make(move, scene.cards)
    await player.devtools.send("Emulation.setCPUThrottlingRate", {"rate": 1})
    timings = list(_timings(msgspec.json.decode(await browser.stop_tracing())["traceEvents"]))
    if len(timings) != len(moves):
        raise RuntimeError(f"{len(moves)} moves were made for {scene.name}, but {len(timings)} were painted")
    return timings


def _p50_and_p90(figures: list[float]) -> tuple[float, float]:
    ordered = sorted(figures)
    return ordered[len(ordered) // 2], ordered[(len(ordered) * 9 - 1) // 10]


async def measure(url: str, tables: list[Table], inputs: list[Input], only: str, times: int, slowdown: int) -> bool:
    """Returns whether every p90 is within the target."""
    chosen, worst_ms = [scene for scene in scenes() if only.lower() in scene.name.lower()], 0.0
    print(f"{f'ms, at a slowdown of {slowdown}':<40}{'to paint: p50':>14}{'p90':>6}{'thread: p50':>14}{'p90':>6}")
    async with async_playwright() as playwright, Api(url) as api:
        program = next(filter(None, map(shutil.which, _CHROMIUMS)), None)
        browser = await playwright.chromium.launch(executable_path=program, args=["--no-proxy-server", "--disable-gpu"])
        for table, by, scene in product(tables, inputs, chosen):
            player, found = await Player.arrive(browser, by), defaultdict[str | None, list[Timing]](list)
            for moves in [[scene.move, "undo"] * times] if scene.can_be_undone else [[scene.move]] * times:
                await player.sit(api, table, scene.before)
                for move, timing in zip(moves, await _trace(browser, player, scene, moves, slowdown), strict=True):
                    found[scene.name_of_undo if move == "undo" else scene.name].append(timing)
            await player.page.context.close()
            for name in filter(None, found):
                wait, thread = (_p50_and_p90(list(figures)) for figures in zip(*found[name], strict=True))
                figures = "".join(f"{p50:>14.1f}{p90:>6.1f}" for p50, p90 in (wait, thread))
                print(f"{table:<6}{by:<7}{name:<27}{figures}", flush=True)
                worst_ms = max(worst_ms, wait[1])
    print(f"The worst p90 is {worst_ms:.0f} ms (target: under {_TARGET_MS} at a slowdown of 4)")
    return worst_ms < _TARGET_MS
