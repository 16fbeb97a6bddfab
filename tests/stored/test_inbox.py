"""What release 0.1.0 had yet to tell its players is in their inboxes."""

import json

import asyncpg

from impatience_server.players.tokens import hashed
from tests.rig.migrating import migrate_to

LAST_MIGRATION = 23
TERMS = json.dumps({"name": "Cup", "format": "single", "variant": "vegas"})
BRIEFING = {"t": "briefing", "id": 0, "tournament": "cup", "name": "", "reason": "rival_absent", "next": "match"}
STORED = f"""
INSERT INTO players (id, name, bot) VALUES ('ann', 'Ann', false), ('ben', 'Ben', false);
INSERT INTO tokens (hash, player_id) VALUES ('\\x{hashed("ann").hex()}', 'ann'), ('\\x{hashed("ben").hex()}', 'ben');
INSERT INTO memos (player_id, kind, name, variant, points)
VALUES ('ann', 'renamed', 'Ann', NULL, NULL), ('ann', 'refunded', NULL, 'vegas', 12);
INSERT INTO tournaments (id, organiser_id, terms, listed, status) VALUES ('cup', 'ben', '{TERMS}', true, 'open');
INSERT INTO entrants (tournament_id, player_id, position) VALUES ('cup', 'ann', 1);
INSERT INTO announcements (tournament_id, at, text) VALUES ('cup', now(), 'At eight'), ('cup', now(), 'No, at nine');
INSERT INTO briefings (tournament_id, player_id, rival_id, at, body) VALUES
    ('cup', 'ann', 'ben', now(), '{json.dumps(BRIEFING)}'),
    ('cup', 'ann', NULL, now(), '{json.dumps(BRIEFING | {"reason": "cancelled", "next": "over"})}'),
    ('cup', 'gone', NULL, now(), '{json.dumps(BRIEFING)}');
INSERT INTO races (id, origin, variant, seed, custom_seed, time_limit_s, countdown_s, spectate, delay_s, capacity,
                   status, removed, version, waits_until, ended_at)
SELECT id, 'duel', 'vegas', 'seed', false, 60, 0, 'sealed', 0, 1, 'aborted', '{{}}', 0, now(), now()
FROM unnest(ARRAY['seen', 'fresh']) id;
INSERT INTO duels (run_id, player_id, variant, rated, status, asked_at, expires_at, closed_at, is_news)
SELECT id, 'ann', 'vegas', false, 'expired', now(), now(), now(), id = 'fresh' FROM races;
INSERT INTO challenges VALUES ('dare', 'ben', 'ann', 'vegas', false, NULL, now(), now() + '5 min');
"""


async def test_memos_briefings_and_unread_news_are_kept(wire, own_node, database_url):
    await migrate_to(database_url, LAST_MIGRATION)
    database = await asyncpg.connect(database_url)
    await database.execute(STORED)
    await database.close()
    node, ann = own_node().start(), {"token": "ann"}

    lobby = await wire.socket(node, "/ws/lobby", ann)
    await lobby.send("ping")
    await lobby.until("pong")
    memos = [
        {"id": "1", "kind": "renamed", "name": "Ann"},
        {"id": "2", "kind": "refunded", "variant": "vegas", "points": 12},
    ]
    assert [each["memo"] for each in lobby.all("memo")] == memos == (await wire.get(node, "/api/me", ann))["memos"]
    assert [(each["name"], each["reason"], each.get("rival")) for each in lobby.all("briefing")] == [
        ("Cup", "rival_absent", "Ben"),
        ("Cup", "cancelled", None),
    ]
    assert [each["text"] for each in lobby.all("announced")] == ["No, at nine"]
    assert [(each["count"], each["duel"]["race"]) for each in lobby.all("duels_ended")] == [(1, "fresh")]
    duels = (await wire.get(node, "/api/duels", ann))["duels"]
    assert {duel["race"]: duel["unseen"] for duel in duels} == {"seen": False, "fresh": True}
    assert [each["challenge"]["id"] for each in lobby.all("challenge_news")] == ["dare"]
    assert (await (await wire.socket(node, "/ws/lobby", {"token": "ben"})).next())["challenge"]["id"] == "dare"
    assert not await node.sql("SELECT FROM pg_tables WHERE tablename IN ('memos', 'briefings')")
