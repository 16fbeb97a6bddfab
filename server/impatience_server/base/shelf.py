"""A cache whose items are lent to one task at a time."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class Shelf(Generic[T]):
    """Keeps the `size` items that were borrowed last, and makes a new one for any other key."""

    def __init__(self, make: Callable[[], T], size: int) -> None:
        self._make, self._size = make, size
        self._items: dict[str, T] = {}
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def borrow(self, key: str) -> AsyncIterator[T]:
        async with self._locks.setdefault(key, asyncio.Lock()):
            item = self._items[key] = self._items.pop(key) if key in self._items else self._make()
            if len(self._items) > self._size:
                del self._items[next(iter(self._items))]
            yield item

    def clear(self) -> None:
        self._items.clear()
