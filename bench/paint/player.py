"""Someone at a table in Chromium, with a mouse, a finger or a keyboard."""

import asyncio
from enum import StrEnum
from typing import Final
from urllib.parse import urlencode

from playwright.async_api import Browser, CDPSession, Page, expect

from ..api import Api
from ..driver import Racer, burst
from ..games import Script

_BETWEEN_MOVES_S: Final = 0.3
_READING_A_DIALOG_S: Final = 0.6
_KEYS: Final = {"draw": "d", "undo": "u", "auto": "a", "restart": "r"}
# A point on a pile's card, so far from its top, or on the empty pile.
_PLACE: Final = """([pile, depth]) => {
    const boxes = [...document.querySelectorAll(`#board [data-slot=${pile}], #board [data-pile=${pile}]`)]
        .map((each) => each.getBoundingClientRect()).sort((one, other) => one.y - other.y);
    const { x, y, width } = boxes.at(-depth);
    return [x + width / 2, y + width / 8];
}"""


class Table(StrEnum):
    RACE = "race"
    SOLO = "solo"


class Input(StrEnum):
    MOUSE = "mouse"
    TOUCH = "touch"
    KEY = "key"


class Player:
    def __init__(self, page: Page, devtools: CDPSession, by: Input) -> None:
        self.page, self.devtools, self._by = page, devtools, by

    @classmethod
    async def arrive(cls, browser: Browser, by: Input) -> "Player":
        if by is Input.TOUCH:
            phone = await browser.new_context(
                viewport={"width": 390, "height": 800}, device_scale_factor=2, has_touch=True, is_mobile=True
            )
            page = await phone.new_page()
        else:
            page = await browser.new_page(viewport={"width": 1280, "height": 800})
        return cls(page, await page.context.new_cdp_session(page), by)

    async def sit(self, api: Api, table: Table, played: Script) -> None:
        """Opens a table on which these moves have been made. In a race there is a rival."""
        if table is Table.SOLO:
            address = f"/play/{played.variant}#{urlencode({'seed': played.seed, 'moves': ' '.join(played.moves)})}"
            await self.page.goto(f"{api.url}/about")
            await self.page.evaluate("localStorage.clear()")
        else:
            tokens = [(await api.post("/api/guests"))["token"] for _ in range(2)]
            race = await api.post("/api/races", tokens[0], variant=played.variant, seed=played.seed, countdown_s=0)
            racers, address = [Racer(race["id"], played) for _ in tokens], f"/race/{race['id']}"
            for racer, token in zip(racers, tokens, strict=True):
                await racer.connect(api.url, f"/ws{address}", token)
            await racers[0].has_started.wait()
            await burst(racers[:1], len(played.moves))
            await self.page.goto("about:blank")
            await self.page.context.add_cookies([{"name": "impatience_token", "value": tokens[0], "url": api.url}])
        await self.page.goto(api.url + address)
        await expect(self.page.locator("#moves")).to_have_text(str(len(played.moves)), timeout=30_000)
        await asyncio.sleep(_BETWEEN_MOVES_S)

    async def make(self, move: str, cards: int = 1) -> None:
        made = int(await self.page.locator("#moves").inner_text())
        source, _, target = move.partition(":")[0].partition(">")
        if self._by is Input.KEY:
            for key in [source[1], target[1]] if target else [_KEYS[move]]:
                await self.page.keyboard.press(key)
                await asyncio.sleep(_BETWEEN_MOVES_S / 2)
        elif target:
            await self._drag(await self._place(source, cards), await self._place(target))
        else:
            await self._press({"draw": "[data-slot=s]", "restart": "#restart-game"}.get(move, f"#{move}"))
        if move == "restart":
            await asyncio.sleep(_READING_A_DIALOG_S)
            await self._press("dialog[open] .danger")
        # Looking at the page gives it work, so that waits until the move has been painted.
        await asyncio.sleep(_BETWEEN_MOVES_S)
        await expect(self.page.locator("#moves")).to_have_text(str(made + 1), timeout=30_000)

    async def _place(self, pile: str, depth: int = 1) -> tuple[float, float]:
        x, y = await self.page.evaluate(_PLACE, [pile, depth])
        return x, y

    async def _press(self, selector: str) -> None:
        box = await self.page.locator(selector).bounding_box()
        assert box
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        if self._by is Input.KEY:
            await self.page.locator(selector).focus()
            await asyncio.sleep(_BETWEEN_MOVES_S)
            await self.page.keyboard.press("Enter")
        elif self._by is Input.TOUCH:
            await self._touch("touchStart", middle)
            await self._touch("touchEnd")
        else:
            await self.page.mouse.click(*middle, delay=60)

    async def _drag(self, start: tuple[float, float], end: tuple[float, float]) -> None:
        if self._by is Input.TOUCH:
            await self._touch("touchStart", start)
            await self._touch("touchMove", end)
            await self._touch("touchEnd")
        else:
            await self.page.mouse.move(*start)
            await self.page.mouse.down()
            await self.page.mouse.move(*end)
            await asyncio.sleep(_BETWEEN_MOVES_S / 2)
            await self.page.mouse.up()

    async def _touch(self, kind: str, *points: tuple[float, float]) -> None:
        touches = [{"x": x, "y": y} for x, y in points]
        await self.devtools.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
        await asyncio.sleep(_BETWEEN_MOVES_S / 3)
