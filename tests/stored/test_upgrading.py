"""A site that the last release filled and is still serving is upgraded with pip, one node at a time."""

import asyncio
import subprocess

import pytest
from playwright.async_api import expect

from bench.releases import SECOND, install_release, is_in_history, upgrade
from impatience_engine import __version__
from tests.rig import duels
from tests.rig.events import attending, organise, reaches
from tests.rig.processes import IMPATIENCE, create_database, environment, impatience
from tests.rig.replays import verified_replay
from tests.rig.stored import holds
from tests.rig.wire import PASSWORD, eventually
from tests.web.steps import sit_down

pytestmark = pytest.mark.skipif(not is_in_history(SECOND), reason="the last release isn't in this checkout's history")


@pytest.mark.long
async def test_nothing_is_lost_with_a_race_running_and_a_page_open(
    chromium, wire, own_node, valkey, postgres_url, tmp_path
):
    # A tab of the old release asks for its late files by their old addresses.
    chromium.excuse("status of (404|503)|WebSocket|ERR_CONNECTION|MIME type")
    python = await asyncio.to_thread(install_release, SECOND, tmp_path)
    old, new = (own_node(python=python, REDIS_URL=valkey.url) for _ in range(2))
    await asyncio.to_thread(old.start)

    ann, ben, cy, maker = [await wire.account(old) for _ in range(4)]
    finished_id, loser, _ = await wire.match(old, [ann, ben], rated=True)
    await loser.send("resign")
    await loser.until("end")
    event, organiser, entrants = await organise(wire, old, 3)
    async with attending(wire, [old], entrants):
        await wire.post(old, f"{event}/start", organiser)
        await reaches(wire, old, event)
    run = await duels.play(wire, old, cy, duels.WIN[:5])
    room_id = await wire.room(old, maker, spectate="commentated")
    key = (await wire.post(old, f"/api/races/{room_id}/keys", maker))["key"]
    await old.sql("INSERT INTO deals (variant, grade, seed) VALUES ('backbone', 'easy', 'pooled')")
    rated_id, *racers = await wire.match(old, [ann, ben], rated=True)
    for racer in racers:
        await racer.send("move", n=1, m="draw")
        await racer.until("ok")
    person, reader = await chromium.person(old), await chromium.person(old)
    game, moves, played_id, rival = await sit_down(wire, old, person, rivals=1)
    await person.play(game, moves[:3], "keyboard")
    await reader.become(cy)
    await reader.visit("/")
    paths = [event, f"/api/races/{finished_id}/replay", "/api/leaderboards/vegas", f"/api/players/{ann['id']}/races"]
    answers = {path: await wire.get(old, path) for path in paths}

    # The way back: the old release restores a backup that the new one made before it migrated.
    assert (
        await asyncio.to_thread(impatience, "backup", tmp_path / "dump", DATABASE_URL=old.database_url)
    ).returncode == 0
    settings = environment(DATABASE_URL=await create_database(postgres_url))
    await asyncio.to_thread(
        subprocess.run, [python, *IMPATIENCE[1:], "restore", tmp_path / "dump"], env=settings, check=True
    )

    await asyncio.to_thread(upgrade, python)
    said = subprocess.run([python.with_name("impatience"), "--version"], capture_output=True, text=True)
    assert said.stdout.strip() == __version__

    # Both releases serve, and one race has a seat on each.
    await asyncio.to_thread(new.start)
    racers[1] = await wire.seat(new, rated_id, ben)
    for racer in racers:
        await racer.send("move", n=2, m="draw")
        await racer.until("ok", n=2)
    await person.play(game, moves[3:6], "keyboard")
    for path, answer in answers.items():
        assert holds(await wire.get(old, path), answer), path
    assert await new.sql("SELECT FROM lineage")
    # A challenge and its call are told on the one release, and made on the other.
    for acting, listening in ((old, new), (new, old)):
        asker, asked = await wire.guest(acting), await wire.guest(acting)
        lobby = await wire.socket(listening, "/ws/lobby", asked)
        await lobby.send("listen" if listening is old else "ping")
        sent = await wire.post(acting, "/api/challenges", asker, player=asked["id"], variant="vegas")
        await lobby.until("challenge_news")
        await lobby.until(
            "matched", race=(await wire.post(acting, f"/api/challenges/{sent['id']}/accept", asked))["id"]
        )

    await asyncio.to_thread(old.stop)
    await asyncio.to_thread(old.start)
    await eventually(lambda: new.sql("SELECT WHERE to_regclass('lineage') IS NULL"))
    assert "gone back in time, so" not in old.log + new.log
    for path, answer in answers.items():
        assert holds(await wire.get(new, path), answer), path
    await wire.post(new, "/api/login", name=ann["name"], password=PASSWORD)
    await wire.watch(new, room_id, key)
    assert await new.sql("SELECT FROM deals WHERE seed = 'pooled'")
    answer = await duels.start(wire, new, maker)
    assert answer.start["race"]["commitment"] == run["commitment"]

    resigner = await wire.seat(old, rated_id, ann)
    assert resigner.state["n"] == 2
    await resigner.send("resign")
    result = (await racers[1].until("end"))["race"]
    assert (result["status"], result["rated"]) == ("over", True)

    await person.play(game, moves[6:9], "keyboard")
    await eventually(lambda: new.sql("SELECT FROM seats WHERE race_id = $1 AND n = 9", played_id))
    await (await wire.seat(new, played_id, rival.who)).send("resign")
    await person.sees("Won against a rival who")
    assert [move for _, move in (await verified_replay(wire, new, played_id))["seats"][0]["moves"]] == moves[:9]
    await wire.post(new, "/api/challenges", await wire.guest(new, name="Dee"), player=cy["id"], variant="vegas")
    await expect(reader.page.get_by_role("button", name="Accept")).to_be_visible()
