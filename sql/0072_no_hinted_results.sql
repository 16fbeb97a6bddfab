-- when older nodes have stopped; repeat
-- Older nodes copied none of the daily results that they ended or changed.
UPDATE daily_attempts attempt SET (result_peak, result_ms, is_ranked) = (
    SELECT peak, time_ms, ranked FROM daily_results
    WHERE (day, variant, player_id) = (attempt.day, attempt.variant, attempt.player_id))
WHERE (day, variant, player_id) IN (
    SELECT day, variant, player_id FROM daily_entries copied JOIN daily_results result USING (day, variant, player_id)
    WHERE (copied.peak, copied.time_ms, copied.ranked) IS DISTINCT FROM (result.peak, result.time_ms, result.ranked)
    LIMIT 2000 FOR NO KEY UPDATE OF copied);
DROP INDEX daily_attempts_to_copy;

-- A hinted best time gives way to the player's next best. Races from the queue counted when they were stored.
UPDATE best_times best SET time_ms = found.time_ms, race_id = found.race_id FROM (
    SELECT hinted.player_id, hinted.race_id AS hinted_id, next.*
    FROM best_times hinted JOIN seats USING (race_id, player_id), LATERAL (
        SELECT time_ms, race_id FROM seats JOIN races ON races.id = race_id
        WHERE player_id = hinted.player_id AND variant = hinted.variant AND ghost IS NULL
          AND races.status = 'over' AND seats.status = 'cleared' AND hints = 0 AND seal IS NULL
          AND (origin IN ('room', 'duel') AND capacity = 1 AND spectate = 'sealed' AND NOT custom_seed
               OR origin = 'queue' AND ended_at < (SELECT applied_at FROM migrations WHERE version = 70))
          AND NOT EXISTS (SELECT FROM cases WHERE race_id = races.id AND player_id = hinted.player_id AND holds_result)
        ORDER BY time_ms LIMIT 1
    ) next WHERE hints > 0 AND ghost IS NULL LIMIT 200
) found WHERE (best.player_id, best.race_id) = (found.player_id, hinted_id);
DELETE FROM best_times WHERE (player_id, race_id) IN (
    SELECT player_id, race_id FROM best_times JOIN seats USING (race_id, player_id)
    WHERE hints > 0 AND ghost IS NULL LIMIT 2000);
