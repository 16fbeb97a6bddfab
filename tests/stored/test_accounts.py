"""The first release's logins, cases and log, as it could have left them, open whole."""

import asyncpg

from impatience_server.players.tokens import hashed
from tests.rig.stored import V1
from tests.rig.wire import PASSWORD, assert_refused

HARE = "x8gheaekpj45t8"
"""The stored database's account."""
MORE = f"""
UPDATE players SET moderator = true WHERE id = '{HARE}';
INSERT INTO players (id, name, bot, banned) VALUES ('back', 'BadWord', false, false), ('gagged', 'Third', false, true);
INSERT INTO cases (kind, player_id, reporter_id, note, times) VALUES ('name', 'back', '{HARE}', 'rude', 3);
INSERT INTO moderation_log (moderator_id, act, player_id, detail) VALUES
    (NULL, 'appoint', '{HARE}', ''), ('{HARE}', 'rename', 'back', 'BadWord'), ('{HARE}', 'dismiss', 'gagged', ''),
    ('{HARE}', 'rename', 'gagged', 'First'), ('{HARE}', 'rename', 'gagged', 'Second'), ('{HARE}', 'ban', 'gagged', '');
UPDATE tokens SET hash = '\\x{hashed("guest").hex()}' WHERE player_id = '{HARE}';
INSERT INTO tokens (hash, player_id) VALUES
    ('\\x{hashed("account").hex()}', '{HARE}'), ('\\x{hashed("elsewhere").hex()}', '{HARE}');
"""


async def test_logins_cases_and_the_log_are_kept(wire, own_node, database_url):
    for script in ((V1 / "database.sql").read_text("utf-8"), MORE):
        database = await asyncpg.connect(database_url)
        await database.execute(script)
        await database.close()
    node = own_node().start()
    guest, account, elsewhere = ({"token": token} for token in ("guest", "account", "elsewhere"))

    docket = await wire.get(node, "/api/moderation", guest)
    [case] = docket["cases"]
    assert (case["player"]["name"], case["reporter"]["id"], case["note"], case["times"]) == ("BadWord", HARE, "rude", 3)
    assert [(entry["act"], entry["detail"], entry["player"]["name"]) for entry in reversed(docket["log"])] == [
        ("appoint", "", "Заяц"),
        ("rename", "BadWord", ""),
        ("dismiss", "", "First"),
        ("rename", "First", "Second"),
        ("rename", "Second", "Third"),
        ("ban", "", "Third"),
    ]
    assert [ban["player"]["id"] for ban in (await wire.get(node, "/api/moderation/bans", guest))["bans"]] == ["gagged"]
    assert await node.sql("SELECT FROM cases WHERE kind = 'pace' AND times = 4 AND evidence->>'plays' = '30'")

    await wire.post(node, "/api/logout", account)
    assert_refused(await wire.request(node, "GET", "/api/me", guest), 401, "unauthorized")
    me = await wire.get(node, "/api/me", elsewhere)
    assert (me["has_recovery_code"], [memo["kind"] for memo in me["memos"]]) == (False, ["no_recovery_code"])
    made = await wire.post(node, "/api/me/recovery-code", elsewhere, password=PASSWORD)
    recovered = await wire.post(node, "/api/recover", name="заяц", password="another password", **made)
    assert (await wire.get(node, "/api/me", recovered))["memos"] == []
