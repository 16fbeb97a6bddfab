"""The address that limits count by."""

import ipaddress
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import TypeAlias

Network: TypeAlias = ipaddress.IPv4Network | ipaddress.IPv6Network
_Address: TypeAlias = ipaddress.IPv4Address | ipaddress.IPv6Address


def address_of(peer: str, forwarded_for: Iterable[str] = (), proxies: Sequence[Network] = ()) -> str:
    """Each trusted proxy vouches for the address before it in `X-Forwarded-For`. An IPv6 subscriber has a whole /64."""
    if not peer or (":" not in peer and not proxies):
        return peer
    address = _parsed(peer)
    with suppress(ValueError):
        for hop in reversed(",".join(forwarded_for).split(",")):
            if not any(address in network for network in proxies):
                break
            address = _parsed(hop)
    return str(address if address.version == 4 else ipaddress.IPv6Network((address, 64), strict=False))


def _parsed(text: str) -> _Address:
    address = ipaddress.ip_address(text.strip().partition("%")[0])
    return getattr(address, "ipv4_mapped", None) or address
