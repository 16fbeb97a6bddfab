-- when older nodes have stopped
INSERT INTO inbox (player_id, kind, subject, body, at, expires_at)
SELECT player_id, 'announcement', tournament_id, to_jsonb(latest.id), at, at + '12 h'
FROM (
    SELECT DISTINCT ON (tournament_id) * FROM announcements
    WHERE at > (SELECT service_now()) - interval '12 h' ORDER BY tournament_id, id DESC
) latest JOIN entrants USING (tournament_id)
WHERE NOT removed AND NOT EXISTS (
    SELECT FROM inbox
    WHERE inbox.player_id = entrants.player_id AND kind = 'announcement' AND body = to_jsonb(latest.id)
) ORDER BY at;
