-- when older nodes have stopped; repeat
-- Those of a player who has gone are left behind, and so are those that a newer node has followed with a later one.
WITH moved AS (
    DELETE FROM briefings WHERE (player_id, id) IN (
        SELECT player_id, briefings.id FROM briefings JOIN players ON players.id = player_id AND NOT erased
        WHERE NOT EXISTS (
            SELECT FROM inbox WHERE inbox.player_id = players.id AND kind = 'briefing'
              AND inbox.body->>'tournament' = tournament_id AND inbox.at > briefings.at + '1 s')
        ORDER BY player_id, briefings.id LIMIT 5000
    ) RETURNING *
)
INSERT INTO inbox (player_id, kind, body, at, expires_at)
SELECT player_id, 'briefing', body::jsonb || jsonb_build_object('rival', rival_id), at, at + '1 day'
FROM moved ORDER BY id;
