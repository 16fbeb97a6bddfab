"""Real delay, below TCP, between network namespaces: a relay holds each IP packet between two TUN devices.

It needs Linux, `ip`, and the right to make namespaces, but not the kernel's netem.
"""

import asyncio
import ctypes
import fcntl
import os
import random
import socket
import struct
import subprocess
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Final

_CLONE_NEWNET: Final = 0x40000000
_TUNSETIFF: Final = 0x400454CA
_TUN_WITHOUT_HEADERS: Final = 0x1001


def enter_new_namespace() -> None:
    """Moves this thread, and all that it starts from now on, to a network with nothing but loopback."""
    if ctypes.CDLL(None, use_errno=True).unshare(_CLONE_NEWNET):
        raise OSError(ctypes.get_errno(), "can't make a network namespace: run this as root")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def _tunnel(name: str, here: str, there: str) -> int:
    device = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(device, _TUNSETIFF, struct.pack("16sH22x", name.encode(), _TUN_WITHOUT_HEADERS))
    subprocess.run(["ip", "address", "add", here, "peer", there, "dev", name], check=True)
    subprocess.run(["ip", "link", "set", name, "up"], check=True)
    return device


@contextmanager
def distant_socket(number: int, round_trip_ms: int, jitter_ms: int) -> Iterator[tuple[socket.socket, str]]:
    """Yields a socket in a namespace of its own, and the address at which it reaches this one.

    Each way takes half the round trip, and up to `jitter_ms` more or less. Packets keep their order.
    """
    near, far, loop, chance = (
        f"10.77.{number}.1",
        f"10.77.{number}.2",
        asyncio.get_running_loop(),
        random.Random(number),
    )

    def make_far_end() -> tuple[int, socket.socket]:
        enter_new_namespace()
        return _tunnel("far", far, near), socket.socket()

    with ThreadPoolExecutor(1) as thread:
        far_device, connection = thread.submit(make_far_end).result()
    near_device, is_open = _tunnel(f"near{number}", near, far), True

    def deliver(packets: deque[bytes], to: int) -> None:
        if is_open:
            os.write(to, packets.popleft())

    def hold(source: int, packets: deque[bytes], to: int) -> None:
        packets.append(os.read(source, 65_536))
        loop.call_later((round_trip_ms / 2 + chance.uniform(-jitter_ms, jitter_ms)) / 1000, deliver, packets, to)

    for source, to in ((near_device, far_device), (far_device, near_device)):
        loop.add_reader(source, hold, source, deque[bytes](), to)
    try:
        with connection:
            connection.setblocking(False)
            # As a browser does.
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            yield connection, near
    finally:
        is_open = False
        for device in (near_device, far_device):
            loop.remove_reader(device)
            os.close(device)
