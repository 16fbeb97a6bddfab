"""The systemd units. Their commands are run for real, with their paths moved into the test's own folder."""

import os
import re
import shlex
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest
import yaml

from tests.rig.processes import environment, free_port, impatience, query
from tests.rig.programs import needed

ROOT = Path(__file__).parents[1]
UNITS = ("impatience.service", "impatience-backup.service", "impatience-backup.timer")

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="systemd's units are for Linux")


def unit(name):
    return (ROOT / "deploy" / name).read_text().replace("/opt/impatience/bin", str(Path(sys.executable).parent))


def values(name, key):
    return re.findall(rf"^{key}=(.*)", unit(name), re.MULTILINE)


def commands(name):
    """systemd would expand a single $ or %, so the units have only doubled ones."""
    lines = values(name, "ExecStart")
    assert not any(re.search("[$%]", line.replace("$$", "").replace("%%", "")) for line in lines)
    return [shlex.split(line.replace("$$", "$").replace("%%", "%")) for line in lines]


@contextmanager
def service(settings):
    """Yields the server's URL once it has told systemd that it is ready."""
    [command], port = commands("impatience.service"), free_port()
    settings = dict(each.split("=") for each in values("impatience.service", "Environment")) | settings
    with tempfile.TemporaryDirectory(dir="/tmp") as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"{folder}/notify")
        systemd.settimeout(120)
        told = environment(**settings, NOTIFY_SOCKET=f"{folder}/notify", IMPATIENCE_WORKER="off")
        with subprocess.Popen([*command, "--port", str(port)], env=told, cwd="/", stdout=subprocess.DEVNULL) as server:
            try:
                assert systemd.recv(100) == b"READY=1"
                yield f"http://127.0.0.1:{port}"
            finally:
                server.terminate()
        assert server.returncode == 0


def back_up(folder, settings):
    """Like systemd, it stops at the first command that fails."""
    return all(
        subprocess.run(command, cwd=folder, env=environment(**settings)).returncode == 0
        for command in commands("impatience-backup.service")
    )


def earlier_backups(folder):
    folder.mkdir()
    names = [f"impatience-2020-01-{day:02}T040000Z.dump" for day in range(1, 17)]
    for name in names:
        (folder / name).touch()
    return names


@linux_only
def test_systemd_finds_no_fault_in_the_units(tmp_path):
    for name in UNITS:
        (tmp_path / name).write_text(unit(name))
    command = [needed("systemd-analyze"), "verify", *(tmp_path / name for name in UNITS)]
    said = subprocess.run(command, capture_output=True, text=True)
    # A setting that it doesn't know is only warned of. It may also remark on the machine's own units.
    assert (said.returncode, [line for line in said.stderr.splitlines() if "impatience" in line]) == (0, [])


@linux_only
@pytest.mark.parametrize("is_private", [True, False], ids=["private Postgres", "DATABASE_URL"])
async def test_a_running_service_is_backed_up_and_the_newest_files_are_kept(tmp_path, database_url, is_private):
    folder, data = tmp_path / "backups", tmp_path / "data"
    settings = {"XDG_DATA_HOME": str(data)} | ({} if is_private else {"DATABASE_URL": database_url})
    earlier, others = earlier_backups(folder), {"impatience-before-the-move.dump", ".impatience-new.partial"}
    for name in (*others, ".impatience-old.partial"):
        (folder / name).touch()
    os.utime(folder / ".impatience-old.partial", (0, 0))

    with service(settings) as url:
        httpx.post(f"{url}/api/guests", json={"name": "Ada"}, trust_env=False).raise_for_status()
        assert back_up(folder, settings)
        httpx.get(f"{url}/healthz", trust_env=False).raise_for_status()

    assert data.exists() == is_private
    newest = max(folder.glob("impatience-2*"))
    assert {path.name for path in folder.iterdir()} == {*earlier[-13:], newest.name, *others}
    if is_private:
        assert impatience("restore", newest, DATABASE_URL=database_url).returncode == 0
        assert await query(database_url, "SELECT FROM players WHERE name = 'Ada'")


@linux_only
def test_a_backup_that_fails_deletes_no_earlier_one(tmp_path):
    earlier = earlier_backups(folder := tmp_path / "backups")
    assert not back_up(folder, {"XDG_DATA_HOME": str(tmp_path / "nothing")})
    assert sorted(path.name for path in folder.iterdir()) == earlier


def test_every_container_has_its_log_rotated():
    for name, container in yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"].items():
        assert {"max-size", "max-file"} <= set(container["logging"]["options"]), name
