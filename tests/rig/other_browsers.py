"""A person at a real Firefox or WebKit, through Selenium. They reach nodes at 127.0.0.1, which counts as secure."""

import asyncio
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By

from .programs import needed, running
from .wire import eventually

_NOTE_ERRORS = """window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));"""


class Visitor:
    """Selenium blocks, so it is called in a thread, and the test's own sockets stay alive."""

    def __init__(self, driver):
        self.driver = driver

    async def visit(self, node, path):
        await asyncio.to_thread(self.driver.get, f"http://127.0.0.1:{node.port}{path}")
        await self.run(_NOTE_ERRORS)

    async def run(self, script, *arguments):
        return await asyncio.to_thread(self.driver.execute_script, script, *arguments)

    async def until(self, expression):
        async def holds():
            try:
                return await self.run(f"return {expression}")
            except WebDriverException:  # The page is being replaced.
                return False

        try:
            await eventually(holds, pause_s=0.15)
        except AssertionError as error:
            error.add_note(await self.run("return [location, window.errors, document.body.innerText].join('\\n')"))
            raise

    async def sees(self, text):
        await self.until(f"document.body.innerText.includes({text!r})")

    async def click(self, selector):
        await self.until(f"document.querySelector({selector!r})?.offsetWidth")
        await asyncio.to_thread(lambda: self.driver.find_element(By.CSS_SELECTOR, selector).click())

    async def type(self, keys):
        await asyncio.to_thread(webdriver.ActionChains(self.driver).send_keys(keys).perform)

    @asynccontextmanager
    async def in_another_tab(self, node, path):
        first = self.driver.current_window_handle
        self.driver.switch_to.new_window("tab")
        await self.visit(node, path)
        yield
        self.driver.close()
        self.driver.switch_to.window(first)

    def allow(self, permission):
        self.driver.command_executor.add_command("setPermission", "POST", "/session/$sessionId/permissions")
        self.driver.execute("setPermission", {"descriptor": {"name": permission}, "state": "granted"})

    async def keep_picture(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            await asyncio.to_thread(self.driver.save_screenshot, Path(folder) / f"{self.driver.name}-{name}.png")


@contextmanager
def firefox(environment):
    options = webdriver.FirefoxOptions()
    options.binary_location = needed("firefox")
    options.add_argument("--headless")
    preferences = {
        # Sound is held back until a gesture, as it is for people.
        "media.autoplay.default": 1,
        "media.autoplay.block-webaudio": True,
        # Whoever is asked allows notifications, though Firefox doesn't remember an answer given so.
        "notification.prompt.testing": True,
        "notification.prompt.testing.allow": True,
        "alerts.useSystemBackend": False,
        "network.proxy.type": 0,
        "dom.ipc.processPrelaunch.enabled": False,
    }
    for name, value in preferences.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(needed("geckodriver"), env=os.environ | environment)
    with webdriver.Firefox(options, service) as driver:
        yield Visitor(driver)


@contextmanager
def webkit(environment):
    program = needed("WebKitWebDriver")
    # WebKit has no headless mode.
    xvfb = [needed("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1280x900x24"]
    with running(xvfb, stdout=subprocess.PIPE, text=True) as server:
        display = {"DISPLAY": f":{server.stdout.readline().strip()}", "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        service = webdriver.WebKitGTKService(program, env=os.environ | environment | display)
        with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
            yield Visitor(driver)
