-- when older nodes have stopped; repeat
-- An older node that dismissed a case didn't rate the win that it held. Such a case is put to the moderators again.
UPDATE cases SET holds_result = true, is_open = NOT (SELECT banned FROM players WHERE id = player_id)
WHERE id IN (
    SELECT cases.id FROM cases LEFT JOIN duels ON run_id = cases.race_id
    JOIN races ON races.id = coalesce(answer_id, cases.race_id)
    JOIN seats ON seats.race_id = races.id AND seats.player_id = cases.player_id
    WHERE NOT holds_result AND reporter_id IS NULL AND kind <> 'trading'
      AND races.rated AND races.status = 'over' AND capacity > 1 AND rating_order IS NULL AND place = 1
    LIMIT 200 FOR NO KEY UPDATE OF cases);
