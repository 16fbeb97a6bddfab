"""Telling systemd that the server is ready, as a unit with `Type=notify` expects."""

import os
import socket


def notify_ready() -> None:
    """Does nothing unless systemd started this process."""
    if address := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            # An @ marks an address in Linux's abstract namespace.
            channel.sendto(b"READY=1", "\0" + address[1:] if address.startswith("@") else address)
