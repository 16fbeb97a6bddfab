import os
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from impatience_server.base.bundle import bundled
from tests.rig.processes import assert_one_line, environment, free_port, impatience, query


def postmaster(data_dir):
    return psutil.Process(int((data_dir / "postgres" / "postmaster.pid").read_text().split()[0]))


async def test_nodes_that_start_together_migrate_once(own_node):
    nodes = [own_node().launch() for _ in range(3)]
    logs = "".join(node.wait_until_up().log for node in nodes)
    assert logs.count("applied a migration") == len(list(bundled("sql").glob("*.sql")))


async def test_pages_are_prepared_before_a_pause_can_be_a_fault(database_url):
    """On a busy machine that takes over a second, and a fault would call off the first close finish."""
    script = """
import os, runpy
from impatience_server.web import app
app.assets = lambda: os._exit(7)
runpy.run_module("impatience_cli", run_name="__main__")
"""
    command, settings = [sys.executable, "-c", script, "serve", "--port", "0"], environment(DATABASE_URL=database_url)
    assert subprocess.run(command, env=settings, timeout=120).returncode == 7
    assert not await query(database_url, "SELECT FROM nodes")


async def test_a_newer_database_is_refused(own_node):
    node = own_node().start()
    await node.sql("INSERT INTO migrations VALUES (9999)")
    assert_one_line(impatience("serve", "--port", 0, DATABASE_URL=node.database_url), "newer than this release")


def test_a_busy_port_is_one_line_and_starts_nothing(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as squatter:
        result = impatience("serve", "--port", squatter.getsockname()[1], "--data-dir", tmp_path / "data")
    assert_one_line(result, "already in use")
    assert not (tmp_path / "data").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "nonsense"),
        ("DATABASE_URL", "postgresql://user:hunter2@127.0.0.1:{port}/impatience"),
        ("DATABASE_URL", "postgresql://user:hunter2@127.0.0.1:port/impatience"),
        ("DATABASE_URL", "postgresql://impatience:hunter2@{socket}"),
        ("REDIS_URL", "redis://:hunter2@127.0.0.1:{port}"),
        ("REDIS_URL", "hunter2"),
        ("IMPATIENCE_RATE_LIMITS", "sometimes"),
    ],
)
def test_a_wrong_setting_is_one_line_without_its_password(own_node, name, value):
    node = own_node().start()
    value = value.format(port=free_port(), socket=node.database_url.partition("@")[2])
    result = impatience("serve", "--port", 0, **{"DATABASE_URL": node.database_url, name: value})
    assert_one_line(result, name)
    assert "hunter2" not in result.stderr


def test_a_data_directory_that_cannot_be_made_is_one_line(tmp_path):
    (tmp_path / "file").touch()
    assert_one_line(impatience("serve", "--port", 0, "--data-dir", tmp_path / "file"), "--data-dir")


def test_a_data_directory_in_an_unknown_home_is_named():
    result = impatience("serve", "--port", 0, "--data-dir", "~no-such-user/data")
    assert result.returncode == 2
    assert "~no-such-user is nobody's home" in result.stderr


async def test_a_backup_is_served_or_its_fault_is_named(wire, own_node, tmp_path):
    node = own_node("--data-dir", tmp_path / "data", DATABASE_URL="").start()
    profile = f"/api/players/{(await wire.guest(node))['id']}"
    node.stop()
    (tmp_path / "data" / "postgres").chmod(0o755)
    await wire.get(node.start(), profile)
    node.stop()

    assert_one_line(impatience("serve", "--port", 0, "--data-dir", tmp_path / "data" / "postgres"), "directory above")
    (tmp_path / "data" / "postgres.password").unlink()
    assert_one_line(impatience("serve", "--port", 0, "--data-dir", tmp_path / "data"), "postgres.password is missing")


async def test_the_private_postgres_keeps_its_data_through_any_kill_and_stops_on_ctrl_c(wire, own_node, tmp_path):
    data_dir = tmp_path / ("a long path, with spaces " * 5) / "данные's"
    node = own_node("--data-dir", data_dir, DATABASE_URL="").start()
    profile = f"/api/players/{(await wire.guest(node))['id']}"
    first = postmaster(data_dir)
    socket_dir = Path((data_dir / "postgres" / "postmaster.pid").read_text().splitlines()[4])
    assert stat.S_IMODE(socket_dir.stat().st_mode) == 0o700
    assert "--listen_addresses=" in first.cmdline()

    node.kill()
    await wire.get(node.start(), profile)
    assert postmaster(data_dir) == first

    node.kill()
    os.kill(first.pid, signal.SIGKILL)
    await wire.get(node.start(), profile)

    second = postmaster(data_dir)
    sharer = own_node("--data-dir", data_dir, DATABASE_URL="").start()
    node.stop(signal.SIGINT)
    await wire.get(sharer, profile)
    assert postmaster(data_dir) == second
    sharer.stop(signal.SIGINT)
    assert not (data_dir / "postgres" / "postmaster.pid").exists()
    assert not socket_dir.exists()
