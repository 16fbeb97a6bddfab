import asyncio
import stat
import subprocess
from contextlib import suppress
from urllib.parse import parse_qsl, quote

import asyncpg
import psutil
import pytest

from impatience_server.base.database import open_pool
from impatience_server.base.errors import CannotStart
from impatience_server.base.migrations import migrate
from impatience_server.run.backups.restoring import restore
from impatience_server.run.backups.saving import back_up
from impatience_server.run.backups.tools import connecting, survey
from impatience_server.run.embedded.programs import find_postgres_clients
from tests.engine.tables import winning_game
from tests.rig.migrating import migrate_to
from tests.rig.processes import IMPATIENCE, ORDINARY_ROLE, create_database, environment, impatience, query
from tests.rig.replays import verified_replay
from tests.rig.wire import eventually

SEED, WIN = winning_game("backbone")


@pytest.fixture
def run(monkeypatch, tmp_path):
    """Backs up or restores in this process, which is quicker than starting the command."""

    def run(act, file, url=""):
        monkeypatch.setenv("DATABASE_URL", url)
        return asyncio.to_thread(act, tmp_path / "data", file)

    return run


@pytest.fixture
async def used_url(postgres_url):
    url = await create_database(postgres_url)
    pool = await open_pool(url, size=1)
    await migrate(pool)
    await pool.close()
    return url


async def assert_refused(attempt, words):
    with pytest.raises(CannotStart, match=words) as refusal:
        await attempt
    assert "\n" not in str(refusal.value)


async def test_a_backup_made_in_mid_race_is_restored_and_played_on(run, own_node, wire, postgres_url, tmp_path):
    node, file, data_dir = own_node().start(), tmp_path / "копия 1.dump", tmp_path / "data"
    finished = {}
    for moves in (WIN, WIN[:7]):
        race_id, racer = await wire.race(node, variant="backbone", seed=SEED)
        await racer.send_moves(moves)
        if moves != WIN:
            await racer.send("stop")
        await racer.until("end")
        finished[race_id] = await verified_replay(wire, node, race_id)
    race_id, racer, rival = await wire.race(node, node, variant="backbone", seed=SEED)
    await racer.send_moves(WIN[:10])
    await racer.until("ok", n=10)

    backup = asyncio.create_task(asyncio.to_thread(impatience, "backup", file, DATABASE_URL=node.database_url))
    for n, move in enumerate(WIN[10:-10], 11):
        await racer.send("move", n=n, m=move)
        await racer.until("ok", n=n)
        await asyncio.wait([backup], timeout=0.03)
    assert (await backup).returncode == 0, backup.result().stderr
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    restored = impatience("restore", file, "--data-dir", data_dir)
    assert restored.returncode == 0, restored.stderr
    assert not (data_dir / "postgres" / "postmaster.pid").exists()
    node = own_node("--data-dir", data_dir, DATABASE_URL="").start()
    for finished_id, replay in finished.items():
        assert await verified_replay(wire, node, finished_id) == replay
    racer, rival = [await wire.seat(node, race_id, each.who) for each in (racer, rival)]
    n = racer.state["n"]
    assert n >= 10
    await racer.send_moves(WIN[n:], n + 1)
    await rival.until("end")
    replay = await verified_replay(wire, node, race_id)
    assert [move for _, move in replay["seats"][0]["moves"]] == WIN
    await wire.race(node, node)

    # From the private Postgres to one's own, as a user who is no superuser.
    await run(back_up, file)
    own_url = await database_of_its_own_user(postgres_url)
    await run(restore, file, own_url)
    assert len(await query(own_url, "SELECT FROM races")) == 4
    await assert_refused(run(restore, file, own_url), "isn't empty")


@pytest.mark.parametrize(
    ("saved", "target"), [("cards", "public"), ("public", "cards"), ('"My.it\'s"', "races"), ("a", '"b,\'c"')]
)
async def test_only_our_schema_is_saved_and_it_loads_into_the_targets(
    run, own_node, wire, postgres_url, tmp_path, saved, target
):
    async def beside_a_neighbour(schema):
        url = await create_database(postgres_url)
        for statement in (
            "CREATE SCHEMA theirs",
            "CREATE TABLE theirs.races ()",
            "CREATE PUBLICATION p FOR ALL TABLES",
        ):
            await query(url.replace(f"//{ORDINARY_ROLE}:", "//impatience:"), statement)
        return f"{url}&options={quote(f'-c search_path={schema}')}"

    node, file = own_node(DATABASE_URL=await beside_a_neighbour(saved)).start(), tmp_path / "backup"
    guest = await wire.guest(node, name="cards.public.races")
    await run(back_up, file, node.database_url)
    await run(restore, file, url := await beside_a_neighbour(target))
    assert await query(url, f"SELECT FROM {target}.players")
    await assert_refused(run(restore, file, url), "isn't empty")
    node = own_node(DATABASE_URL=url).start()
    assert (await wire.get(node, "/api/me", guest))["player"]["name"] == "cards.public.races"
    await wire.race(node)


async def test_a_dump_of_a_whole_database_gives_up_our_schema_alone(run, database_url, postgres_url, tmp_path):
    """The earlier releases made those."""
    await query(database_url, "CREATE SCHEMA cards")
    await query(database_url, "CREATE TABLE public.notes ()")
    await migrate_to(f"{database_url}&search_path=cards", 23)
    command, settings = connecting(find_postgres_clients(0) / "pg_dump", database_url)
    subprocess.run([*command, "--format=custom", f"--file={tmp_path}/backup"], env=settings, check=True)
    await run(restore, tmp_path / "backup", url := await create_database(postgres_url))
    tables = (await asyncio.to_thread(survey, url)).tables
    assert "races" in tables
    assert "notes" not in tables


async def database_of_its_own_user(postgres_url):
    database_url = await create_database(postgres_url)
    name = database_url.partition("?")[0].rpartition("/")[2]
    await query(postgres_url, f"CREATE ROLE {name} LOGIN PASSWORD 'p@ss/ word'")
    await query(postgres_url, f"ALTER DATABASE {name} OWNER TO {name}")
    return f"postgresql://{name}:p%40ss%2F%20word@{database_url.partition('@')[2]}"


async def test_a_bad_file_is_named_and_nothing_is_made(run, used_url, tmp_path):
    file = tmp_path / "backup"
    await assert_refused(run(restore, file), "No such file")
    await assert_refused(run(restore, tmp_path), "not a file")
    await run(back_up, file, used_url)
    whole = file.read_bytes()
    for content, words in [
        (b"", "is empty"),
        (b'{"format": "impatience-replay"}', "not a backup"),
        *((whole[:length], "cut off") for length in (3, 6, len(whole) // 2, -200, -1)),
        (b"PGDMP\x01\x63" + whole[7:], "newer Postgres"),
        (whole.replace(b"TABLE DATA", b"TABLE DADA"), "some other database"),
    ]:
        file.write_bytes(content)
        await assert_refused(run(restore, file), words)
    await query(used_url, "INSERT INTO migrations VALUES (9999)")
    await run(back_up, file, used_url)
    result = impatience("restore", file, "--data-dir", tmp_path / "data")
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "newer than this release" in result.stderr
    assert list(tmp_path.iterdir()) == [file]


async def test_a_restore_that_fails_part_way_leaves_nothing(run, used_url, database_url, tmp_path):
    await run(back_up, tmp_path / "backup", used_url)
    await query(database_url, "CREATE TYPE tournaments AS ENUM ()")
    await assert_refused(run(restore, tmp_path / "backup", database_url), "nothing was restored.*tournaments")
    assert (await asyncio.to_thread(survey, database_url)).tables == []


async def test_a_backup_that_cannot_be_made_harms_nothing(run, used_url, database_url, tmp_path):
    notes = tmp_path / "notes"
    notes.write_text("mine")
    await assert_refused(run(back_up, notes, used_url), "not an earlier backup")
    await assert_refused(run(back_up, tmp_path, used_url), "not an earlier backup")
    await assert_refused(run(back_up, tmp_path / "absent" / "backup", used_url), "can't write")
    await assert_refused(run(back_up, tmp_path / "backup", database_url), "nothing to back up")
    await assert_refused(run(back_up, tmp_path / "backup"), "no database in")
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "mine")


async def test_a_backup_shows_no_password_and_if_stopped_keeps_the_last_one(used_url, tmp_path):
    file = tmp_path / "backup"
    file.write_bytes(b"PGDMP of yesterday")
    blocker = await asyncpg.connect(used_url)
    await blocker.execute("BEGIN; LOCK earlier_moves")
    with subprocess.Popen([*IMPATIENCE, "backup", file], env=environment(DATABASE_URL=used_url)) as backup:
        try:
            waiting = "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"
            await eventually(lambda: query(used_url, waiting))
            [pg_dump] = psutil.Process(backup.pid).children()
            assert used_url.partition("@")[0].rpartition(":")[2] not in " ".join(pg_dump.cmdline())
        finally:
            backup.terminate()
            backup.wait()
            await blocker.close()
    assert backup.returncode
    with suppress(psutil.NoSuchProcess):
        assert pg_dump.status() == psutil.STATUS_ZOMBIE
    assert (list(tmp_path.iterdir()), file.read_bytes()) == ([file], b"PGDMP of yesterday")


def test_a_password_in_the_query_is_kept_off_the_command_line_too():
    command, settings = connecting("psql", "postgres://me@127.0.0.1:5/cards?password=hunter%232&sslmode=require")
    given = {"user": "me", "host": "127.0.0.1", "port": "5", "dbname": "cards", "sslmode": "require"}
    added = {"connect_timeout": "5", "target_session_attrs": "read-write"}
    assert dict(parse_qsl(command[-1].removeprefix("--dbname=postgresql://?"))) == given | added
    assert "hunter" not in str(command)
    assert settings["PGPASSWORD"] == "hunter#2"
