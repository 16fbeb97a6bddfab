"""Events that earlier releases stored, in a database that is upgraded from the schema 0023."""

import asyncio
import json
from contextlib import asynccontextmanager
from pathlib import Path

import asyncpg
import msgpack

from impatience_server.base.bundle import bundled
from impatience_server.players.tokens import hashed
from tests.rig.events import attending, reaches

HERE = Path(__file__).parent


@asynccontextmanager
async def second_release_schema(database_url):
    database = await asyncpg.connect(database_url)
    try:
        await database.execute(
            """CREATE TABLE migrations (version integer PRIMARY KEY, applied_at timestamptz DEFAULT now());
               INSERT INTO migrations SELECT generate_series(1, 23)"""
        )
        for path in sorted(bundled("sql").glob("*.sql"))[:23]:
            await database.execute(path.read_text("utf-8"))
        yield database
    finally:
        await database.close()


async def test_the_copies_in_a_cut_and_a_series_become_one_and_no_result_changes(wire, own_node, database_url):
    """The second release made these rows. Each co-organiser is named for what was done to them, on one page only."""
    stored = json.loads((HERE / "v2/events.json").read_text("utf-8"))
    async with second_release_schema(database_url) as database:
        for table, rows in stored["rows"].items():
            columns = ", ".join(rows[0].keys() - {"ranked"})
            await database.execute(
                f"""INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE
                    SELECT {columns} FROM json_populate_recordset(null::{table}, $1)""",
                json.dumps(rows),
            )
    node = own_node().start()
    events = {name: await wire.get(node, f"/api/tournaments/{each['id']}") for name, each in stored["answers"].items()}
    for name, answer in stored["answers"].items():
        answer["matches"] = [match | {"due_at": None, "played": []} for match in answer["matches"]]
        assert {field: events[name][field] for field in answer} == answer, name

    def helpers(event):
        return {event["players"][each]["name"] for each in event["organisers"][1:]}

    for name in ("first stage", "play-off", "next month"):
        assert helpers(events[name]) == {"Kept", "Late", "Back", "Copier"}, name
    assert events["copy"]["players"][events["copy"]["head_organiser"]]["name"] == "Copier"
    assert "Late" not in helpers(events["copy"])
    assert [name for (name,) in await node.sql("SELECT name FROM watch_keys JOIN players p ON p.id = maker_id")] == [
        "Kept"
    ]
    for name in ("first stage", "play-off"):
        assert events[name]["name"] == "Plate"
        assert [each["text"] for each in events[name]["announcements"]] == ["Tea", "Cake", "Home"]
    for name in ("misspelt", "mended"):
        assert (events[name]["name"], events[name]["description"]) == ("Cup", "Mended")


async def plant(database, number, format_, stored):
    """A paused event as the first release packed it. Returns its id, and its entrants, of whom the first made it."""
    event_id, packed = f"packed222{number + 2}", bytes.fromhex(stored["event"])
    entrants = [{"id": f"packed222222{number + 2}{seed + 2}", "token": f"{format_}{seed}"} for seed in range(6)]
    for seed, who in enumerate(entrants):
        packed = packed.replace(f"player-number{seed}".encode(), who["id"].encode())
        await database.execute("INSERT INTO players (id, name, bot) VALUES ($1, $1, false)", who["id"])
        await database.execute("INSERT INTO tokens VALUES ($1, $2)", hashed(who["token"]), who["id"])
    terms = {"name": "Cup", "format": format_, "variant": "vegas", "countdown_s": 0, "time_limit_s": 900}
    await database.execute(
        """WITH entered AS (INSERT INTO entrants (tournament_id, player_id) SELECT $1, unnest($2::text[]))
           INSERT INTO tournaments (id, organiser_id, terms, packed_event, listed, status, paused, started_at)
           VALUES ($1, $2[1], $3, $4, true, 'running', true, service_now())""",
        event_id,
        [who["id"] for who in entrants],
        json.dumps(terms | {"max_entrants": 32, "duration_s": 600 if format_ == "arena" else None}),
        packed,
    )
    return event_id, entrants


async def test_an_event_that_the_first_release_was_running_keeps_its_standings_and_finishes(
    wire, own_node, database_url
):
    stored = json.loads((HERE / "v1/running-events.json").read_text())
    assert stored.keys() == {"single", "double", "round_robin", "swiss", "arena"}
    async with second_release_schema(database_url) as database:
        planted = {each: await plant(database, number, each, stored[each]) for number, each in enumerate(stored)}
    node, other_node = own_node().start(), own_node().start()

    async def play_on(format_, event_id, entrants):
        path, ids = f"/api/tournaments/{event_id}", [who["id"] for who in entrants]
        before = await wire.get(node, path)
        assert [(row["player"], row["place"], row["points"]) for row in before["standings"]] == [
            (ids[int(player[-1])], place, points) for player, place, points in stored[format_]["standings"]
        ]
        saved = await wire.post(other_node, f"{path}/pause", entrants[0], paused=True)
        assert (saved["standings"], saved["matches"]) == (before["standings"], before["matches"])
        async with attending(wire, [node, other_node], entrants):
            await wire.post(node, f"{path}/pause", entrants[0], paused=False)
            if format_ == "arena":
                await node.pass_event_time(event_id, 600)
            after = await reaches(wire, other_node, path)
        assert not after["cancelled"]
        assert after["standings"][0]["player"] == ids[0]
        assert all(match in after["matches"] for match in before["matches"] if match["status"] == "over")

    await asyncio.gather(*(play_on(format_, *each) for format_, each in planted.items()))


async def test_the_reader_of_packed_events_agrees_with_msgpack(database_url):
    sample = {
        "numbers": [-1, 0, 127, 128, 255, 256, 20_000, 70_000],
        "points": [0.0, 0.5, 1.0, 2.5, 40_000.0],
        "words": [None, True, False, "", "x" * 40, [], {}, [[]]],
        "many": {f"player{number}": list(range(number)) for number in range(20)},
    }
    async with second_release_schema(database_url) as database:
        await database.execute((bundled("sql") / "0041_msgpack_reader.sql").read_text("utf-8"))
        assert json.loads(await database.fetchval("SELECT msgpack_as_json($1)", msgpack.packb(sample))) == sample


async def test_the_rosters_of_a_stored_series_become_one_and_its_links_go_on_working(wire, own_node, database_url):
    """Clara was taken off the second roster. Anna played the first event on her phone, and has entered the second.

    The east group's event is on beside the second.
    """
    maker, phone, desktop = ({"id": f"member2222222{number}", "token": f"token{number}"} for number in (2, 3, 4))
    terms = json.dumps({"name": "Cup", "format": "single", "variant": "vegas", "max_entrants": 8})
    async with second_release_schema(database_url) as database:
        for who in (maker, phone, desktop):
            await database.execute("INSERT INTO players (id, name, bot) VALUES ($1, $1, false)", who["id"])
            await database.execute("INSERT INTO tokens VALUES ($1, $2)", hashed(who["token"]), who["id"])
        for event, status, anna, others in (
            ("marchevent", "over", phone, ["Boris", "Clara"]),
            ("eastsevent", "open", maker, ["Dora"]),
            ("secndevent", "open", desktop, ["Boris"]),
        ):
            await database.execute(
                """WITH entered AS (INSERT INTO entrants (tournament_id, player_id) VALUES ($1, $5)), invited AS (
                       INSERT INTO invitations (tournament_id, name, code, player_id)
                       SELECT $1, name, lower(name) || $1, CASE name WHEN 'Anna' THEN $5 END
                       FROM unnest($6::text[]) name)
                   INSERT INTO tournaments (id, organiser_id, terms, listed, status, series_id, has_roster)
                   VALUES ($1, $2, $3, true, $4, 'seres22222', true)""",
                *(event, maker["id"], terms, status, anna["id"], ["Anna", *others]),
            )
    node = own_node().start()

    async def roster(event):
        listed = (await wire.get(node, f"/api/tournaments/{event}/roster", maker))["invitations"]
        return {each["name"]: each["player"] and each["player"]["id"] for each in listed}

    async def whose(who, code, event="secndevent"):
        answer = await wire.request(node, "POST", f"/api/tournaments/{event}/code", who, json={"code": code})
        return answer.json().get("name") or answer.json()["error"]

    assert await roster("marchevent") == {"Anna": phone["id"], "Boris": None, "Clara": None}
    assert await roster("secndevent") == {"Anna": desktop["id"], "Boris": None}
    codes = ("borismarchevent", "borissecndevent", "claramarchevent", "annamarchevent")
    assert [await whose(None, code) for code in codes] == ["Boris", "Boris", "wrong_code", "code_used"]
    assert await roster("eastsevent") == {"Anna": maker["id"], "Dora": None}
    assert [await whose(None, code) for code in ("doraeastsevent", "annaeastsevent")] == ["wrong_code"] * 2
    assert [await whose(None, code, "eastsevent") for code in ("doraeastsevent", "borissecndevent")] == [
        "Dora",
        "wrong_code",
    ]
    moved = await wire.post(node, "/api/tournaments/secndevent/entrants", phone, claim=True)
    assert [each["player"] for each in moved["entrants"]] == [phone["id"]]
