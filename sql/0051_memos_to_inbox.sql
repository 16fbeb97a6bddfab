-- when older nodes have stopped; repeat
-- A memo that has stopped being true during the upgrade is left behind.
WITH moved AS (
    DELETE FROM memos WHERE id IN (
        SELECT memos.id FROM memos JOIN players ON players.id = player_id
        WHERE NOT erased AND (kind <> 'no_recovery_code' OR recovery_hash IS NULL) ORDER BY memos.id LIMIT 5000
    ) RETURNING *
)
INSERT INTO inbox (id, player_id, kind, subject, body, at)
SELECT id, player_id, 'memo', CASE WHEN kind IN ('renamed', 'no_recovery_code') THEN kind END,
       jsonb_strip_nulls(jsonb_build_object('kind', kind, 'name', name, 'variant', variant, 'points', points)), at
FROM moved;
