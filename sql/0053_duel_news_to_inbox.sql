-- when older nodes have stopped; repeat
WITH moved AS (
    UPDATE duels SET is_news = false WHERE run_id IN (
        SELECT run_id FROM duels JOIN players ON players.id = player_id AND NOT erased
        WHERE is_news ORDER BY closed_at LIMIT 2000
    ) RETURNING *
)
INSERT INTO inbox (player_id, kind, subject, at)
SELECT player_id, 'duel_ended', run_id, coalesce(closed_at, asked_at) FROM moved ORDER BY closed_at;
