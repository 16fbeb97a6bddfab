"""When the database goes back in time, racers resume from what it has, and nothing that was shown stays a secret."""

import asyncio
import signal
import subprocess

import pytest
from playwright.async_api import expect

from bench.replication import postgres_home, two_servers, url_of_whichever_writes
from impatience_client import Client, Refused
from impatience_engine import Game
from impatience_server.run.backups.tools import connecting
from impatience_server.run.embedded.programs import find_postgres_clients
from tests.engine.tables import winning_game
from tests.rig.duels import play
from tests.rig.events import Page, organise, reaches
from tests.rig.migrating import migrate_to
from tests.rig.processes import create_database, impatience, query
from tests.rig.replays import verified_replay
from tests.rig.wire import eventually
from tests.web.steps import sit_down

SEED, WIN = winning_game("klondike-1")
SECRETS = """
SELECT seed FROM deals UNION SELECT seed FROM dailies WHERE day >= current_date
UNION SELECT seed FROM races WHERE started_at IS NULL AND ended_at IS NULL
"""


@pytest.fixture
async def servers():
    with postgres_home() as home, two_servers(home) as (first, second):
        await first.create()
        yield first, second


@pytest.fixture
def on_either(servers, own_node, valkey):
    """Starts nodes that use whichever of the servers can be written to."""

    async def start(count, **settings):
        url = url_of_whichever_writes(servers[0], *(server.port for server in servers))
        nodes = [own_node(DATABASE_URL=url, REDIS_URL=valkey.url, **settings).launch() for _ in range(count)]
        return [await asyncio.to_thread(node.wait_until_up) for node in nodes]

    return start


async def fail_over(wire, primary, standby, nodes):
    former = await primary.sql("SELECT array(SELECT id FROM nodes)")
    await primary.kill()
    await standby.promote()
    await standby.wait_until("SELECT count(*) = $2 FROM nodes WHERE id <> ALL($1)", former, len(nodes))
    for node in nodes:
        await wire.get(node, "/healthz")


async def keep_secrets(wire, node):
    """Stocks the pool, draws tomorrow's daily deal, and opens a room. Returns those seeds."""
    await node.sql(
        "INSERT INTO deals (variant, grade, seed) SELECT 'backbone', 'easy', 'pooled' || generate_series(1, 3)"
    )
    await node.sql("INSERT INTO dailies VALUES (current_date + 1, 'backbone', 'tomorrow', 'easy')")
    await wire.room(node, await wire.guest(node), variant="backbone")
    return await secrets_of(node)


async def secrets_of(node):
    return {seed for (seed,) in await node.sql(SECRETS)}


async def rated_race(wire, node):
    race_id, *racers = await wire.match(node, [await wire.account(node) for _ in range(2)], rated=True)
    for racer in racers:
        await racer.send("move", n=1, m="draw")
        await racer.until("ok")
    return race_id, *racers


async def attempt_daily(wire, node, who):
    race_id = (await wire.post(node, "/api/daily/vegas", who))["id"]
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.until("state", lambda state: state["race"]["status"] == "countdown")
    await node.pass_time(race_id, 3)
    await racer.until("start")
    await racer.send("stop")
    await racer.until("end")
    return race_id


async def race_as_it_is(wire, node, race_id, racer):
    return (await wire.seat(node, race_id, racer.who)).state["race"]


@pytest.mark.long
async def test_racers_resume_from_a_replica_that_lacks_their_last_moves(servers, on_either, wire):
    primary, replica = servers
    await replica.follow(primary)
    one, two = await on_either(2)
    race_id, racer, rival = await wire.race(one, two, seed=SEED, spectate="open")
    await racer.send_moves(WIN[:-2])
    await racer.until("ok", n=len(WIN) - 2)
    watcher = await wire.watch(two, race_id)
    going_id, going, _ = await rated_race(wire, one)
    ended_id, resigner, _ = await rated_race(wire, two)
    room_id, loner = await wire.race(one)
    unbegun_id = await wire.room(one, host := await wire.guest(one), seats=1)
    path, organiser, _ = await organise(wire, one, 2)
    follower = await Page.open(wire, two, path)
    secrets = await keep_secrets(wire, one)

    await replica.fall_behind(primary)
    await racer.send_moves(WIN[-2:], len(WIN) - 1)
    await rival.until("end")
    await going.send("move", n=2, m="draw")
    await going.until("ok", n=2)
    await resigner.send("resign")
    await loner.send("stop")
    shown = [(await each.until("end"))["race"]["seed"] for each in (resigner, loner)]
    assert all(shown)
    starter = await wire.seat(one, unbegun_id, host)
    await starter.send("ready")
    first_deal = await starter.until("start")
    lost_version = (await wire.post(one, f"{path}/start", organiser))["version"]
    await follower.until_version(lost_version)
    await wire.get(two, path)
    await fail_over(wire, primary, replica, [one, two])

    assert [await each.close_code() for each in (racer, rival, watcher, follower.socket)] == [1012] * 4
    racer, rival = await wire.seat(two, race_id, racer.who), await wire.seat(one, race_id, rival.who)
    watcher = await wire.watch(two, race_id)
    assert racer.state["n"] == len(WIN) - 2
    for each in (racer, rival, watcher):
        assert [seat["status"] for seat in each.state["race"]["seats"]] == ["playing"] * 2
    await racer.send_moves(WIN[-2:], len(WIN) - 1)
    await watcher.until("end")
    assert [move for _, move in (await verified_replay(wire, one, race_id))["seats"][0]["moves"]] == WIN

    going = await wire.seat(two, going_id, going.who)
    # Neither node can tell which seeds the other showed.
    assert (going.state["n"], going.state["race"]["status"]) == (1, "aborted")
    ended = await race_as_it_is(wire, one, ended_id, resigner)
    assert (ended["status"], ended["absent"]) == ("aborted", [])
    room = await race_as_it_is(wire, two, room_id, loner)
    assert (room["status"], room["custom_seed"]) == ("running", True)
    starter = await wire.seat(two, unbegun_id, host)
    await starter.send("ready")
    assert (await starter.until("start"))["race"]["commitment"] != first_deal["race"]["commitment"]
    assert not secrets & await secrets_of(one)

    follower = await Page.open(wire, two, path)
    assert (await follower.until(bool))["version"] < lost_version
    assert (await wire.get(two, path))["status"] == "open"
    await wire.post(one, f"{path}/entrants", await wire.guest(one))
    await follower.until(lambda event: event["entrant_count"] == 3)
    await reaches(wire, two, path, lambda event: event["entrant_count"] == 3)
    assert len((await wire.post(one, f"{path}/start", organiser))["standings"]) == 3
    assert len((await wire.get(two, path))["standings"]) == 3


@pytest.mark.long
async def test_the_houses_bot_plays_on_after_its_moves_and_its_token_are_lost(servers, on_either, wire):
    primary, replica = servers
    await replica.follow(primary)
    [node] = await on_either(1, IMPATIENCE_WORKER="on", IMPATIENCE_DEAL_POOL="0")
    race_id = await wire.room(node, who := await wire.guest(node), seed=SEED, seats=2, bots=["hard"])
    racer = await wire.seat(node, race_id, who)
    await replica.fall_behind(primary)
    await racer.send("ready")
    await primary.wait_until("SELECT max(n) > 0 FROM seats")
    await fail_over(wire, primary, replica, [node])
    racer = await wire.seat(node, race_id, who)
    await racer.send("ready")
    await racer.until("start")
    await racer.send("stop")
    await racer.until("end")
    assert max(len(seat["moves"]) for seat in (await verified_replay(wire, node, race_id))["seats"]) > 5


@pytest.mark.long
async def test_the_clients_go_back_with_the_database(servers, on_either, wire, chromium):
    primary, replica = servers
    await replica.follow(primary)
    [node] = await on_either(1)
    chromium.excuse("WebSocket|503")
    reader, player, starter = [await chromium.person(node) for _ in range(3)]
    game, moves, played_id = await sit_down(wire, node, player)
    unbegun_id = await wire.room(node, host := await wire.guest(node), seats=1)
    await wire.seat(node, unbegun_id, host)
    path, *_ = await organise(wire, node, 2)
    guest = await wire.guest(node)
    race_id = await wire.room(node, guest, seed=SEED, seats=1)
    async with Client(node.url, token=guest["token"]) as client, client.join(race_id) as racer:
        await racer.ready()
        await racer.play(WIN[0])
        view = racer.view
        await replica.fall_behind(primary)
        await asyncio.gather(*map(racer.play, WIN[1:3]))
        await wire.post(node, f"{path}/entrants", await wire.guest(node, name="Latecomer"))
        await reader.visit(path.replace("/api/tournaments", "/tournament"))
        await reader.sees("Latecomer")
        await player.play(game, moves[:2], "keyboard")
        await eventually(lambda: primary.sql("SELECT n = 2 FROM seats WHERE race_id = $1", played_id))
        await starter.become(host)
        await starter.visit(f"/race/{unbegun_id}")
        await starter.page.locator("#room button.primary").first.click()
        await starter.is_at_table()
        await primary.kill()
        on_top = racer.play(WIN[3])
        await replica.promote()
        with pytest.raises(Refused, match="lost earlier moves"):
            await on_top
        assert racer.view == view
        assert all(await asyncio.gather(*map(racer.play, WIN[1:])))
        await racer.result()
    await verified_replay(wire, node, race_id)
    await expect(reader.page.get_by_text("Latecomer")).to_have_count(0, timeout=30_000)
    await player.shows(game := Game("klondike-1", SEED))
    await player.play(game, moves[:3], "keyboard")
    await eventually(lambda: replica.sql("SELECT n = 3 FROM seats WHERE race_id = $1", played_id))
    await expect(starter.page.locator("#room")).to_be_visible(timeout=30_000)


@pytest.mark.long
@pytest.mark.parametrize("is_synchronous", [False, True], ids=["seen by a node", "synchronous"])
async def test_a_failover_with_no_loss_aborts_nothing(servers, on_either, wire, is_synchronous, not_near_midnight):
    primary, standby = servers
    [node] = await on_either(1)
    await standby.follow(primary, is_synchronous)
    race_id, racer, _ = await rated_race(wire, node)
    attempt_id = await attempt_daily(wire, node, racer.who)
    if is_synchronous:
        node.kill()
        await fail_over(wire, primary, standby, [])
        await asyncio.to_thread(node.start)
    else:
        await standby.fall_behind(primary)
        await fail_over(wire, primary, standby, [node])
    racer = await wire.seat(node, race_id, racer.who)
    await racer.send("move", n=2, m="draw")
    await racer.until("ok")
    assert (await wire.get(node, "/api/daily/vegas", racer.who))["attempt"] == attempt_id


async def by_our_command(url, empty_url, file):
    for command, database_url in (("backup", url), ("restore", empty_url)):
        done = await asyncio.to_thread(impatience, command, file, DATABASE_URL=database_url)
        assert done.returncode == 0, done.stderr


async def by_hand(url, empty_url, file):
    for program, database_url, option in (("pg_dump", url, f"--file={file}"), ("psql", empty_url, f"--file={file}")):
        command, environment = connecting(find_postgres_clients(0) / program, database_url)
        await asyncio.to_thread(subprocess.run, [*command, option], env=environment, check=True, capture_output=True)


@pytest.mark.parametrize("copy", [by_our_command, by_hand])
async def test_no_secret_of_a_backup_is_dealt(wire, own_node, postgres_url, tmp_path, copy, not_near_midnight):
    node, restored_url = own_node().start(), await create_database(postgres_url)
    rated_id, rated, _ = await rated_race(wire, node)
    room_id, loner = await wire.race(node)
    attempt_id = await attempt_daily(wire, node, rated.who)
    undealt_id = (await wire.post(node, "/api/daily/klondike-3", loner.who))["id"]
    secrets = await keep_secrets(wire, node)
    assert len(secrets) == 6
    await copy(node.database_url, restored_url, tmp_path / "backup")

    node = own_node(DATABASE_URL=restored_url).start()
    assert (await race_as_it_is(wire, node, rated_id, rated))["status"] == "aborted"
    assert (await race_as_it_is(wire, node, undealt_id, loner))["status"] == "aborted"
    room = await race_as_it_is(wire, node, room_id, loner)
    assert (room["status"], room["custom_seed"]) == ("running", True)
    assert (await wire.get(node, f"/api/races/{attempt_id}"))["status"] == "over"
    daily = await wire.get(node, "/api/daily/vegas", rated.who)
    assert (daily["attempt"], [entry["race"] for entry in daily["board"]]) == (attempt_id, [attempt_id])
    [(todays,)] = await node.sql("SELECT seed FROM races WHERE id = $1", attempt_id)
    assert secrets & await secrets_of(node) == {todays}

    # It is noticed once.
    secrets = await keep_secrets(wire, node)
    node.kill()
    assert await secrets_of(node.start()) == secrets


async def stakes(wire, node):
    """Puts something at stake in each way. Returns a function that tells which of those things have been kept."""
    race_id, racer, _ = await rated_race(wire, node)
    runner, maker = await wire.guest(node), await wire.guest(node)
    await play(wire, node, runner)
    room_id = await wire.room(node, maker, spectate="commentated")
    key = (await wire.post(node, f"/api/races/{room_id}/keys", maker))["key"]
    secrets = await keep_secrets(wire, node)

    async def kept(node):
        commentator = await wire.socket(node, f"/ws/watch/{room_id}?key={key}")
        found = {
            "race": (await race_as_it_is(wire, node, race_id, racer))["status"] == "running",
            "run": await node.sql("SELECT FROM duels WHERE player_id = $1 AND NOT is_withdrawn", runner["id"]),
            "key": (await commentator.next())["t"] == "state",
            "undealt seeds": secrets & await secrets_of(node),
        }
        return {name for name, is_kept in found.items() if is_kept}

    return kept


PLAY = {"race", "run", "key"}
AN_HOUR_AGO = "UPDATE service SET alive_at = alive_at - interval '1 hour'"


async def test_a_restart_a_crash_and_an_added_node_lose_nothing(wire, own_node):
    node = own_node().start()
    assert await node.sql("SELECT WHERE current_setting('is_superuser') = 'off'")
    kept = await stakes(wire, node)
    for stop in (node.stop, node.kill):
        await asyncio.to_thread(stop)
        await node.sql(AN_HOUR_AGO)
        assert await kept(node.start()) == PLAY | {"undealt seeds"}
    assert await kept(own_node().start()) == PLAY | {"undealt seeds"}
    assert "gone back in time" not in node.log


@pytest.mark.long
async def test_a_start_of_postgres_costs_only_the_undealt_seeds(servers, on_either, wire, tmp_path):
    server, _ = servers
    [node] = await on_either(1)
    kept = await stakes(wire, node)

    node.kill()
    await server.kill()
    await server.start()
    [node] = await on_either(1, XDG_STATE_HOME=str(tmp_path / "a new machine"))
    assert await kept(node) == PLAY

    # A night off. Some providers stop an unused Postgres in such a way that it recovers.
    for stop in (server.stop, server.kill):
        await asyncio.to_thread(node.stop)
        await server.sql(AN_HOUR_AGO)
        await stop()
        await server.start()
        assert await kept(await asyncio.to_thread(node.start)) == PLAY


@pytest.mark.long
@pytest.mark.parametrize("how", ["base backup", "cold copy", "cold copy, on a new machine"])
async def test_a_copy_that_is_put_back_keeps_no_secret_and_no_key(servers, on_either, wire, tmp_path, how):
    original, copy = servers
    [node] = await on_either(1)
    kept = await stakes(wire, node)
    if "cold copy" in how:
        await asyncio.to_thread(node.stop)
        await original.stop()
        await asyncio.to_thread(subprocess.run, ["cp", "-a", original.data, copy.data], check=True)
        await original.start()
        await asyncio.to_thread(node.start)
    else:
        await copy.take_base_backup(original)
    await rated_race(wire, node)
    await asyncio.to_thread(node.stop)
    await original.stop()
    await copy.start()
    if "new machine" in how:
        await copy.sql(AN_HOUR_AGO)
    [node] = await on_either(1, **{"XDG_STATE_HOME": str(tmp_path / "new")} if "new machine" in how else {})
    assert await kept(node) == set()


@pytest.mark.long
async def test_a_lone_node_knows_which_seeds_it_showed_in_the_lost_time(servers, on_either, wire):
    primary, replica = servers
    await replica.follow(primary)
    [node] = await on_either(1)
    going_id, going, _ = await rated_race(wire, node)
    ended_id, resigner, _ = await rated_race(wire, node)
    await replica.fall_behind(primary)
    await resigner.send("resign")
    await resigner.until("end")
    await fail_over(wire, primary, replica, [node])
    assert (await race_as_it_is(wire, node, going_id, going))["status"] == "running"
    assert (await race_as_it_is(wire, node, ended_id, resigner))["status"] == "aborted"


async def test_a_node_that_comes_back_late_does_not_withdraw_what_is_new_since_the_restore(wire, own_node):
    late = own_node().start()
    late.process.send_signal(signal.SIGSTOP)
    await late.sql("WITH lost AS (DELETE FROM nodes) UPDATE site SET written_by = '0'")
    kept = await stakes(wire, own_node().start())
    late.process.send_signal(signal.SIGCONT)
    await eventually(lambda: late.sql("SELECT WHERE (SELECT count(*) FROM nodes) = 2"))
    await wire.get(late, "/healthz")
    assert await kept(late) == PLAY | {"undealt seeds"}


async def test_the_first_releases_pool_outlives_an_upgrade_but_not_a_restore(own_node, postgres_url, tmp_path):
    url, restored_url = await create_database(postgres_url), await create_database(postgres_url)
    await migrate_to(url, 7)
    await query(url, "INSERT INTO deals (variant, grade, seed) VALUES ('vegas', 'easy', 'pooled')")
    await by_our_command(url, restored_url, tmp_path / "backup")
    assert await query(restored_url, "SELECT FROM deals")
    assert await secrets_of(own_node(DATABASE_URL=url).start()) == {"pooled"}
    assert await secrets_of(own_node(DATABASE_URL=restored_url).start()) == set()


async def test_the_database_outranks_what_a_node_has_heard(wire, own_node, valkey):
    """The bus can deliver news from before a failover after it."""
    node, other = (own_node(REDIS_URL=valkey.url).start() for _ in range(2))
    race_id, racer, rival = await wire.race(node, other)
    path, *_ = await organise(wire, node, 2)
    follower = await Page.open(wire, node, path)
    await follower.until(bool)
    await eventually(lambda: node.sql("SELECT FROM tournament_deadlines WHERE due_at > now()"))
    await racer.send("stop")
    await rival.until("progress", status="stopped")
    await node.sql("UPDATE seats SET status = 'playing', done_ms = NULL WHERE race_id = $1", race_id)
    await node.sql("UPDATE tournaments SET version = 0")
    await rival.until("progress", status="playing")
    await follower.until(lambda event: event["version"] == 0)
