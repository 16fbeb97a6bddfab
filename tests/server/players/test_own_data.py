"""Whatever is held about a player is exported and erased, even if they are banned."""

import re

from impatience_server.base.settings import Settings
from impatience_server.cluster.bus import Bus
from impatience_server.node import Node
from tests.rig.wire import PASSWORD, assert_refused

WITH_A_PLAYERS_ID = """
SELECT conrelid::regclass::text FROM pg_constraint WHERE confrelid = 'players'::regclass
UNION SELECT table_name::text
FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
WHERE table_schema = 'public' AND table_type = 'BASE TABLE'
  AND column_name ~ '(player|rival|host|maker|owner|organiser|sender|recipient|reporter|moderator)_ids?$'
"""


async def test_every_table_with_a_players_id_is_exported_and_has_its_erasure(node):
    holdings = Node(Settings(), None, None, Bus()).steps.holdings
    declared = [table for holding in holdings for table in holding.tables.split()]
    assert sorted(declared) == sorted(table for (table,) in await node.sql(WITH_A_PLAYERS_ID))
    for holding in holdings:
        assert set(holding.tables.split()) <= set(re.findall(r"(?:FROM|JOIN) (\w+)", " ".join(holding.export.values())))


async def test_a_banned_player_exports_their_ban_and_the_reports_about_them_and_deletes_it_all(wire, node):
    cheat, reporter, moderator = [await wire.account(node) for _ in range(3)]
    await node.sql("UPDATE players SET moderator = true WHERE id = $1", moderator["id"])
    race_id, *racers = await wire.match(node, [cheat, reporter])
    await racers[0].send("resign")
    await racers[1].until("end")
    note = f"A rude name. {reporter['name'].swapcase()}"
    await wire.post(node, "/api/reports", reporter, player=cheat["id"], race=race_id, note=note)
    logged_out = await wire.post(node, "/api/login", name=cheat["name"], password=PASSWORD)
    await wire.post(node, "/api/logout", logged_out)
    await wire.post(node, f"/api/moderation/players/{cheat['id']}", moderator, act="ban")

    refusal = await wire.request(node, "POST", "/api/login", json={"name": cheat["name"], "password": PASSWORD})
    assert_refused(refusal, 403, "banned")
    elsewhere = {"token": refusal.cookies["impatience_token"]}
    for who in (cheat, elsewhere):
        answer = await wire.request(node, "GET", "/api/me/export", who)
        export = answer.json()
        assert (export["player"]["banned"], [act["act"] for act in export["moderation"]]) == (True, ["ban"])
        assert [(case["note"], case["race"]) for case in export["cases"]] == [("A rude name. …", None)]
        assert not any(other[part] in answer.text for other in (reporter, moderator) for part in ("id", "name"))
        assert_refused(await wire.request(node, "GET", "/api/me", who), 401, "unauthorized")
    assert_refused(await wire.request(node, "GET", "/api/me/export", logged_out), 401, "unauthorized")

    assert_refused(await wire.request(node, "POST", "/api/me/delete", elsewhere, json={}), 401, "wrong_password")
    await wire.post(node, "/api/me/delete", elsewhere, password=PASSWORD)
    assert (await wire.get(node, f"/api/players/{cheat['id']}"))["name"] == "Anonymous"
    assert_refused(await wire.request(node, "GET", "/api/me/export", cheat), 401, "unauthorized")
