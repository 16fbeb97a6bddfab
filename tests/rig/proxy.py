"""The real Caddy with the compose file's configuration, and all of it on loopback."""

import socket
import socketserver
import ssl
import struct
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from impatience_server.run.embedded.programs import install

from .processes import free_port

CADDYFILE = Path(__file__).parents[2] / "deploy" / "Caddyfile"


class _Resolver(socketserver.BaseRequestHandler):
    """Does what Docker's DNS does: gives an address for each of the service's containers."""

    def handle(self):
        query, channel = self.request
        question = query[12 : query.index(0, 12) + 5]
        hosts = self.server.hosts if question == b"\x06server\0\0\x01\0\x01" else []
        records = [struct.pack("!HHHIH", 0xC00C, 1, 1, 0, 4) + socket.inet_aton(host) for host in hosts]
        header = query[:2] + struct.pack("!5H", 0x8580, 1, len(records), 0, 0)
        channel.sendto(header + question + b"".join(records), self.client_address)


@contextmanager
def _resolving(hosts):
    with socketserver.UDPServer(("127.0.0.1", 0), _Resolver) as resolver:
        resolver.hosts = hosts
        threading.Thread(target=resolver.serve_forever, args=[0.05]).start()
        try:
            yield resolver.server_address[1]
        finally:
            resolver.shutdown()


@contextmanager
def running_proxy(home, hosts, node_port):
    """`hosts` may change meanwhile. For localhost, Caddy signs its own certificate and asks nobody."""
    command = [install("caddy", "caddy") / "caddy", "run", "--config", CADDYFILE]
    port, plain_port, log = free_port(), free_port(), home / "caddy.log"
    with _resolving(hosts) as resolver_port, log.open("w") as output:
        settings = {
            "HOME": home,
            "XDG_DATA_HOME": home,
            "IMPATIENCE_HTTP_PORT": plain_port,
            "IMPATIENCE_HTTPS_PORT": port,
            "PROXY_BIND": "127.0.0.1 [::1]",
            "PROXY_NODE_PORT": node_port,
            "PROXY_RESOLVER": f"127.0.0.1:{resolver_port}",
        }
        caddy = subprocess.Popen(command, env={name: str(value) for name, value in settings.items()}, stderr=output)
        try:
            trust = _once_it_serves(caddy, port, home / "caddy/pki/authorities/local/root.crt", log)
            yield SimpleNamespace(url=f"https://localhost:{port}", plain_port=plain_port, trust=trust)
        finally:
            caddy.kill()
            caddy.wait()


def _once_it_serves(caddy, port, root, log):
    deadline = time.monotonic() + 30
    while caddy.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as plain:
            trust = ssl.create_default_context(cafile=root)
            trust.wrap_socket(plain, server_hostname="localhost").close()
            return trust
        time.sleep(0.05)
    raise AssertionError(log.read_text())
