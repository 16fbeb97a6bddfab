-- repeat
UPDATE daily_attempts attempt SET (peak, time_ms, ranked) = (
    SELECT peak, time_ms, ranked FROM daily_results
    WHERE (day, variant, player_id) = (attempt.day, attempt.variant, attempt.player_id))
WHERE (day, variant, player_id) IN (
    SELECT day, variant, player_id FROM daily_attempts WHERE ranked IS NULL LIMIT 2000 FOR NO KEY UPDATE);
