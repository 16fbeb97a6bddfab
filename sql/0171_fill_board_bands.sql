-- repeat
-- It adds what the bands lack in one snapshot, so results that come meanwhile are counted once, and nothing waits.
INSERT INTO board_bands (board, tier, edge, size)
SELECT board, tier, edge, sum(size) FROM (
    SELECT board, tier, edge, -size AS size FROM board_bands
    UNION ALL SELECT 'ratings ' || variant, provisional::int, rating_edge(mu), 1 FROM ratings WHERE ranked
    UNION ALL SELECT 'best_times ' || variant, 0, time_edge(time_ms), 1 FROM best_times WHERE ranked
    UNION ALL SELECT 'best_averages ' || variant, 0, time_edge(time_ms), 1 FROM best_averages WHERE ranked
    UNION ALL SELECT daily_board_name(day, variant), peak, daily_edge(time_ms), 1 FROM daily_entries WHERE ranked
) counted GROUP BY board, tier, edge HAVING sum(size) <> 0;
