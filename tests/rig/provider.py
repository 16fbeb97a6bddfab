"""Postgres as a provider serves it: over TCP, with TLS, a standby or PgBouncer. All of it is on loopback."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from impatience_server.run.embedded.programs import as_user, find_postgres, postgres_user

from .processes import free_port
from .programs import needed

PASSWORD = "hunter2"
_USER = postgres_user()


@contextmanager
def scratch_directory():
    """One that Postgres's user can enter, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="impatience-test-", dir="/tmp") as name:
        if _USER:
            os.chown(name, _USER.pw_uid, _USER.pw_gid)
        yield Path(name)


def _run(*command):
    subprocess.run([*map(str, command)], check=True, capture_output=True, **as_user(_USER))


def make_certificate(home, name):
    """Returns the root that has signed `name`.crt, which is for localhost."""
    new = [needed("openssl"), "req", "-x509", "-nodes", "-days", 2]
    new += ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"]
    root, root_key = home / f"{name}-root.crt", home / f"{name}-root.key"
    # From 3.13, Python trusts a root only if it says what its key is for.
    _run(*new, "-subj", f"/CN={name} root", "-addext", "keyUsage=keyCertSign", "-keyout", root_key, "-out", root)
    _run(
        *new,
        "-subj",
        "/CN=localhost",
        "-CA",
        root,
        "-CAkey",
        root_key,
        "-sha384",
        "-addext",
        "subjectAltName=DNS:localhost",
        "-addext",
        "basicConstraints=CA:FALSE",
        "-keyout",
        home / f"{name}.key",
        "-out",
        home / f"{name}.crt",
    )
    return root


@contextmanager
def _serving(command, log, is_ready, stop):
    with log.open("w") as output:
        process = subprocess.Popen([*map(str, command)], stdout=output, stderr=output, **as_user(_USER))
    try:
        while not is_ready():
            assert process.poll() is None, log.read_text()
            time.sleep(0.02)
        yield
    finally:
        process.send_signal(stop)
        process.wait()


@contextmanager
def tcp_postgres(home, standby_of=None):
    """Yields its port. It presents `home`/server.crt. The user `trusted` is asked for no password."""
    programs, port = find_postgres(None, _USER), free_port()
    data = home / f"data-{port}"
    if standby_of:
        source = f"postgresql://owner:{PASSWORD}@127.0.0.1:{standby_of}"
        _run(programs / "pg_basebackup", "-d", source, "-D", data, "-R", "--checkpoint=fast", "--no-sync")
    else:
        (home / "password").write_text(PASSWORD)
        login = ["-U", "owner", "-A", "scram-sha-256", "--pwfile", home / "password"]
        _run(programs / "initdb", "-D", data, *login, "-E", "UTF8", "--no-sync")
        rules = data / "pg_hba.conf"
        rules.write_text("host all trusted 127.0.0.1/32 trust\n" + rules.read_text())
    settings = {"port": port, "listen_addresses": "127.0.0.1", "unix_socket_directories": "", "fsync": "off"}
    settings |= {"ssl": "on", "ssl_cert_file": home / "server.crt", "ssl_key_file": home / "server.key"}
    command = [programs / "postgres", "-D", data, *(f"--{name}={value}" for name, value in settings.items())]
    log = home / f"{port}.log"
    with _serving(command, log, lambda: "ready to accept" in log.read_text(), signal.SIGQUIT):
        yield port


@contextmanager
def pgbouncer(database_url, mode):
    """Yields the URL of the same database through it."""
    program = needed("pgbouncer")
    url, port = urlsplit(database_url), free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with scratch_directory() as home:
        (home / "users").write_text(f'"{url.username}" "{url.password}"\n')
        (home / "ini").write_text(
            f"[databases]\n* = host={parse_qs(url.query)['host'][0]} port=5432\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {home}/users\npool_mode = {mode}\n"
        )
        with _serving([program, home / "ini"], home / "log", listens, signal.SIGKILL):
            yield f"postgresql://{url.netloc}127.0.0.1:{port}{url.path}"
