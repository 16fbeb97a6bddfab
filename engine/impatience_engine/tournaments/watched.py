"""A list that knows which of its items may have been changed."""

from collections.abc import Iterable, Iterator
from typing import Any, SupportsIndex, TypeVar

T = TypeVar("T")


class WatchedList(list[T]):
    """An item can't be changed without being looked up, so only those looked up need comparing with what is stored.

    Items may be appended, and deleted from the end. A loop over the list counts as looking up every item.
    """

    def __init__(self, items: Iterable[T] = ()) -> None:
        super().__init__(items)
        self._at_rest = 0
        """The items before this index are at rest, except for those in `_looked_up`."""
        self._looked_up: set[int] = set()

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        self._note(index)
        return super().__getitem__(index)

    def __setitem__(self, index: SupportsIndex | slice, value: Any) -> None:
        self._note(index)
        super().__setitem__(index, value)

    def __delitem__(self, index: SupportsIndex | slice) -> None:
        self._at_rest = 0
        super().__delitem__(index)

    def __iter__(self) -> Iterator[T]:
        self._at_rest = 0
        return super().__iter__()

    def __reversed__(self) -> Iterator[T]:
        self._at_rest = 0
        return super().__reversed__()

    def pop(self, index: SupportsIndex = -1) -> T:
        self._at_rest = 0
        return super().pop(index)

    def in_use(self) -> list[T]:
        """In order, the items that are new or have been looked up since `rest`, and those that it kept in use."""
        item_at, at_rest = super().__getitem__, self._at_rest
        return [item_at(index) for index in sorted(self._looked_up) if index < at_rest] + item_at(slice(at_rest, None))

    def rest(self, still_in_use: Iterable[int]) -> None:
        """Start watching afresh. The caller must hold no item but those at these indexes."""
        self._at_rest, self._looked_up = len(self), set(still_in_use)

    def _note(self, index: SupportsIndex | slice) -> None:
        indexes = range(len(self))
        self._looked_up.update(indexes[index] if isinstance(index, slice) else [indexes[index]])
