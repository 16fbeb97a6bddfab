"""The deals that Windows' FreeCell numbers. This is a storage format."""

from typing import Final

from ...cards import BY_NAME, RANKS, SUITS, Cards
from ..variant import NumberedDeals


def _windows_order(number: int) -> Cards:
    left = [BY_NAME[rank + suit] for rank in RANKS for suit in SUITS]
    order, state = bytearray(), number
    while left:
        state = (214013 * state + 2531011) % 2**31
        index = (state >> 16) % len(left)
        order.append(left[index])
        left[index] = left[-1]
        left.pop()
    return bytes(order)


WINDOWS_DEALS: Final = NumberedDeals(prefix="ms:", last=2**31 - 1, order=_windows_order)
