"""The real Caddy and nginx with the configurations in `deploy/`, and all of it on loopback."""

import os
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

from .processes import free_port
from .programs import needed
from .provider import make_certificate, scratch_directory

DEPLOY = Path(__file__).parents[2] / "deploy"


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
def running_caddy(home, hosts, node_port):
    """`hosts` may change meanwhile. For localhost, Caddy signs its own certificate and asks nobody."""
    command = [needed("caddy"), "run", "--config", DEPLOY / "Caddyfile"]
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
            yield SimpleNamespace(url=f"https://localhost:{port}", plain_port=plain_port, trust=trust, log=log)
        finally:
            caddy.kill()
            caddy.wait()


@contextmanager
def running_nginx(home, hosts, node_port):
    """Only the addresses, the domain and the paths are changed. Everything that it logs goes to one file."""
    program, port, plain_port, log = needed("nginx"), free_port(), free_port(), home / "nginx.log"
    with scratch_directory() as folder, log.open("a") as output:
        root = make_certificate(folder, "site")
        site = (DEPLOY / "nginx.conf").read_text()
        for shipped, here in {
            "127.0.0.1:8000": " max_fails=0; server ".join(f"{host}:{node_port}" for host in hosts),
            "listen 80": f"listen 127.0.0.1:{plain_port}",
            "[::]:80": f"[::1]:{plain_port}",
            "listen 443": f"listen 127.0.0.1:{port}",
            "[::]:443": f"[::1]:{port}",
            "/etc/letsencrypt/live/cards.example/fullchain.pem": folder / "site.crt",
            "/etc/letsencrypt/live/cards.example/privkey.pem": folder / "site.key",
            "/var/log/nginx/impatience.log": log,
            "/var/log/nginx/error.log": log,
            "https://cards.example": f"https://localhost:{port}",
            "cards.example": "localhost",
        }.items():
            assert shipped in site
            site = site.replace(shipped, str(here))
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        main = f"daemon off; pid {folder}/pid; error_log {log}; events {{}}"
        if os.geteuid() == 0:
            # Its workers must reach the folder, and its default group may not exist.
            main += f" user {folder.owner()} {folder.group()};"
        (folder / "nginx.conf").write_text(f"{main} http {{ access_log {log}; {paths}\n{site} }}")
        nginx = subprocess.Popen([program, "-e", log, "-p", folder, "-c", folder / "nginx.conf"], stderr=output)
        try:
            trust = _once_it_serves(nginx, port, root, log)
            yield SimpleNamespace(url=f"https://localhost:{port}", plain_port=plain_port, trust=trust, log=log)
        finally:
            nginx.terminate()
            nginx.wait()


def _once_it_serves(proxy, port, root, log):
    deadline = time.monotonic() + 30
    while proxy.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as plain:
            trust = ssl.create_default_context(cafile=root)
            trust.wrap_socket(plain, server_hostname="localhost").close()
            return trust
        time.sleep(0.05)
    raise AssertionError(log.read_text())
