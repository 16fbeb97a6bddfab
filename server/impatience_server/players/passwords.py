"""Hashes passwords with argon2 on one thread of low priority, so that a rush of logins delays no race."""

import asyncio
import os
import sys
import threading
import unicodedata
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Final, TypeVar

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ..base.database import start_answering
from ..base.errors import Code, Refusal
from ..base.limits import MAX_WAITING_PASSWORDS, PASSWORD_LENGTHS
from .names import MOST_COMPOSED

T = TypeVar("T")

_HASHER: Final = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


class Passwords:
    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "argon2", initializer=_lower_thread_priority)
        self._waiting = 0

    async def hash(self, password: str) -> str:
        if len(password) not in PASSWORD_LENGTHS:
            least, most = PASSWORD_LENGTHS[0], PASSWORD_LENGTHS[-1]
            raise Refusal(
                Code.BAD_PASSWORD,
                f"a password has {least} to {most} characters",
                limit=least if len(password) < least else most,
            )
        return await self._run(lambda: _HASHER.hash(_normalised(password)))

    async def matches(self, password: str, stored: str | None) -> bool:
        """This takes as long when there is no stored hash, so that the time doesn't tell which names exist."""
        # Normalising would keep the interpreter's lock for a time that grows by the square of the length.
        if len(password) > MOST_COMPOSED * PASSWORD_LENGTHS[-1]:
            return False

        def check() -> bool:
            if stored is None:
                _HASHER.hash(_normalised(password))
                return False
            try:
                return _HASHER.verify(stored, _normalised(password))
            except VerificationError:
                return False

        return await self._run(check)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _run(self, work: Callable[[], T]) -> T:
        if self._waiting >= MAX_WAITING_PASSWORDS:
            raise Refusal(Code.TOO_FAST, "many people are logging in: try again in a few seconds", retry_after_s=5)
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, work)
        finally:
            self._waiting -= 1
            start_answering()


def _normalised(password: str) -> str:
    return unicodedata.normalize("NFKC", password)


def _lower_thread_priority() -> None:
    # Only Linux gives each thread its own priority.
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), min(os.nice(0) + 10, 19))
