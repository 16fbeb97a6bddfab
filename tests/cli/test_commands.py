import asyncio
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from impatience_engine.variants import VARIANTS
from tests.rig.processes import IMPATIENCE, environment, free_port, impatience
from tests.rig.replay_files import TEXT, changed
from tests.rig.wire import eventually


async def bot(*flags):
    return await asyncio.create_subprocess_exec(*IMPATIENCE, "bot", *map(str, flags), stdout=subprocess.PIPE)


async def test_a_replay_of_a_game_with_no_stock_shows_its_cells_and_its_deals_number(wire, node, tmp_path):
    race_id, racer = await wire.race(node, variant="freecell", seed="MS:1")
    await racer.send_moves(["t1>e2"])
    await racer.send("stop")
    await racer.until("end")
    path = tmp_path / "replay.json"
    path.write_bytes((await wire.request(node, "GET", f"/api/races/{race_id}/replay")).content)
    printed = (await asyncio.to_thread(impatience, "replay", path)).stdout
    lines = [" ".join(line.split()) for line in printed.splitlines()]
    assert lines[0].startswith("freecell deal 1 at ")
    assert lines[4:8] == ["e · 6♠ · ·", "f · · · ·", "t1 t2 t3 t4 t5 t6 t7 t8", "J♦ 2♦ 9♥ J♣ 5♦ 7♥ 7♣ 5♥"]


async def test_bots_of_every_variant_are_matched_and_finish_across_kill_9(own_node, tmp_path):
    node = own_node().start()
    # The journal hangs at any sixth move, so that no race can finish before the kill.
    await node.sql("ALTER TABLE seats ADD CONSTRAINT held CHECK (n < 6 OR pg_sleep(600) IS NULL)")
    # That soon fails the node, so every countdown is held until the slowest bot has been matched.
    await node.sql(
        """CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
           $$BEGIN NEW.waits_until = now() + interval '1 h'; RETURN NEW; END$$"""
    )
    await node.sql(
        """CREATE TRIGGER hold BEFORE UPDATE ON races FOR EACH ROW
           WHEN (OLD.status = 'waiting' AND NEW.status = 'countdown') EXECUTE FUNCTION hold()"""
    )
    bots = [
        await bot("--url", node.url, "--variant", variant, "--pace", 0.01, "--save", tmp_path / f"{variant}.json")
        for variant in [*VARIANTS] * 2
    ]
    all_are = "SELECT FROM races WHERE status = $1 HAVING count(*) = $2"
    await eventually(lambda: node.sql(all_are, "countdown", len(VARIANTS)))
    await node.sql("DROP FUNCTION hold CASCADE")
    await node.sql(
        """WITH due AS (UPDATE races SET waits_until = now() - interval '1 s' RETURNING id)
           INSERT INTO deadlines SELECT id, '-infinity' FROM due"""
    )
    await eventually(lambda: node.sql(all_are, "running", len(VARIANTS)))
    node.kill()
    await node.sql(
        """SELECT pg_terminate_backend(pid) FROM pg_stat_activity
           WHERE datname = current_database() AND pid <> pg_backend_pid()"""
    )
    await node.sql("ALTER TABLE seats DROP CONSTRAINT held")
    await asyncio.to_thread(node.start)
    for each in bots:
        assert b"Place" in (await each.communicate())[0]
        assert each.returncode == 0
    for variant in VARIANTS:
        assert impatience("verify", tmp_path / f"{variant}.json").returncode == 0


async def test_a_bot_joins_a_room_by_its_link_and_prints_names_as_text(wire, node):
    race_id = await wire.room(node, await wire.guest(node), seats=1, variant="vegas")
    process = await bot("--race", f"{node.url}/race/{race_id.upper()}", "--name", "[/red] Робот", "--pace", 0)
    assert (await process.communicate())[0].decode().count("[/red] Робот") >= 2
    assert (await wire.get(node, f"/api/races/{race_id}"))["status"] == "over"


def test_a_bot_explains_what_is_wrong_in_one_line(node):
    for flags, cause in [
        (["--url", f"127.0.0.1:{free_port()}"], "can't reach"),
        (["--url", node.url, "--race", "22222"], "no race"),
        (["--url", node.url.replace("http", "ws"), "--race", "22222"], "no race"),
        (["--race", node.url.removeprefix("http://") + "/race/22222/?from=chat"], "no race '22222'"),
        (["--race", "http://[::1/race/22222"], "expected an address"),
        (["--variant", "spider"], "one of the variants"),
        (["--save", "/no/such/place.json"], "No such file"),
    ]:
        result = impatience("bot", *flags)
        assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
        assert cause in result.stderr


def test_verify_accepts_a_file_saved_again_and_names_what_is_wrong_with_another(tmp_path):
    file = tmp_path / "replay.json"
    assert "No such file" in impatience("verify", file).stderr
    file.write_text(TEXT, encoding="utf-16", newline="\r\n")
    assert impatience("verify", file).returncode == 0
    file.write_bytes(changed(["seats", 1, "score"], 9999))
    result = impatience("verify", file)
    assert result.returncode == 1
    assert "seat 1 ('Bo'): score is 9999" in result.stderr


@pytest.mark.parametrize(("seats", "before", "after"), [(2, ["ready"], []), (1, ["playing"], ["resigned"])])
async def test_an_interrupted_bot_keeps_nobody_waiting(wire, node, seats, before, after):
    race_id = await wire.room(node, await wire.guest(node), seats=seats)

    async def statuses():
        return [seat["status"] for seat in (await wire.get(node, f"/api/races/{race_id}"))["seats"]]

    process = await bot("--url", node.url, "--race", race_id, "--pace", 60)
    async for line in process.stdout:
        if line.startswith(b"waiting" if seats == 2 else b"running"):
            break
    while await statuses() != before:
        await asyncio.sleep(0.05)
    process.send_signal(signal.SIGINT)
    assert await process.wait() == 130
    assert await statuses() == after


def test_the_demo_leaves_nothing_behind_however_often_it_is_interrupted(tmp_path):
    (tmp_path / "random.py").write_text("raise SystemExit('not the standard library')")
    with subprocess.Popen(
        [IMPATIENCE[0], "-P", *IMPATIENCE[1:], "demo"],
        cwd=tmp_path,
        env=environment(TMPDIR=str(tmp_path)),
        stdout=subprocess.PIPE,
        start_new_session=True,
    ) as demo:
        assert any(b"matched" in line for line in demo.stdout)
        while demo.poll() is None:
            os.killpg(demo.pid, signal.SIGINT)
            time.sleep(0.01)
    assert [path.name for path in tmp_path.iterdir()] == ["random.py"]


def test_the_scripts_find_the_checkout_whatever_cdpath_is(tmp_path):
    root = Path(__file__).parents[2]
    if not (root / ".venv" / "installed").exists():
        pytest.skip("the scripts would install first")
    (tmp_path / "scripts").mkdir()
    command = ["scripts/impatience", "--help"]
    result = subprocess.run(command, cwd=root, env=environment(CDPATH=str(tmp_path)), capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_replay_shows_a_moment_or_the_end_and_names_stay_text(tmp_path):
    file = tmp_path / "replay.json"
    file.write_bytes(changed(["seats", 1, "name"], "[red]\x1b[2JBo"))
    end, start = impatience("replay", file).stdout, impatience("replay", file, "--at", 0.1, "--seat", 1).stdout
    assert all(text in end for text in ("Аня", "cleared, place 1", "52 home", "K♠", "[red]?[2JBo"))
    assert ("1 moves" in start, "Аня" in start, "##" in start) == (True, False, True)
    assert "0 to 1" in impatience("replay", file, "--seat", 2).stderr
    file.write_bytes(changed(["seed"], "other"))
    assert "commitment" in impatience("replay", file).stderr
