-- repeat
UPDATE daily_attempts attempt SET (result_peak, result_ms, is_ranked) = (
    SELECT peak, time_ms, ranked FROM daily_results
    WHERE (day, variant, player_id) = (attempt.day, attempt.variant, attempt.player_id))
WHERE (day, variant, player_id) IN (
    SELECT day, variant, player_id FROM daily_entries WHERE ranked IS NULL LIMIT 2000 FOR NO KEY UPDATE);
