"""Working out a client's address, which is what rate limits are counted by."""

import ipaddress
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias

Network: TypeAlias = ipaddress.IPv4Network | ipaddress.IPv6Network
_Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address


def address_of(peer: str, forwarded_for: Iterable[str] = (), proxies: Sequence[Network] = ()) -> str:
    """Returns the client's address, or for IPv6 its /64, since one subscriber has all of that.

    `X-Forwarded-For` is followed backwards for as long as the address reached is a trusted proxy's.
    """
    if not peer or (":" not in peer and not proxies):
        return peer
    address = _parsed(peer)
    with suppress(ValueError):
        for hop in reversed(",".join(forwarded_for).split(",")):
            if not any(address in network for network in proxies):
                break
            address = _parsed(hop)
    return str(address if address.version == 4 else ipaddress.IPv6Network((address, 64), strict=False))


def is_proxy(peer: str, proxies: Sequence[Network]) -> bool:
    return bool(peer) and any(_parsed(peer) in network for network in proxies)


def _parsed(text: str) -> _Address:
    address = ipaddress.ip_address(text.strip().partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address
