-- when older nodes have stopped
-- Until now the bracket of a cut and each event of a series had copies of what they share.

-- A bracket's wording stands if it was imposed, or if only the bracket has been edited since the cut.
UPDATE tournaments event SET is_name_imposed = event.is_name_imposed OR bracket.is_name_imposed,
    terms = event.terms || jsonb_build_object('name', bracket.terms->'name', 'description', bracket.terms->'description')
FROM tournaments bracket
WHERE bracket.previous_id = event.id AND (bracket.is_name_imposed AND NOT event.is_name_imposed OR (
    SELECT bool_and(tournament_id = bracket.id) FROM tournament_log
    WHERE tournament_id IN (event.id, bracket.id) AND entry->>'act' IN ('edited', 'moderator_edited')
      AND (entry->>'at')::timestamptz > bracket.created_at
) AND (bracket.terms->'name', bracket.terms->'description') <> (event.terms->'name', event.terms->'description'));

UPDATE announcements SET tournament_id = previous_id FROM tournaments
WHERE tournaments.id = tournament_id AND previous_id IS NOT NULL;

-- An event that a co-organiser made by copying stays theirs, so that nobody gains power over another's event.
-- Copies that are on side by side may be separate groups, so one with a roster keeps that, and its team, to itself.
WITH events AS (
    SELECT id, series_id, organiser_id, created_at, CASE
        WHEN has_roster AND lead(id) OVER (PARTITION BY series_id, organiser_id ORDER BY created_at, id) IS NOT NULL
         AND (status = 'open' OR terms->>'repeat' IS NULL AND EXISTS (
             SELECT FROM tournaments stage WHERE stage.id IN (event.id, event.next_id) AND status <> 'over'))
        THEN id END AS own_group
    FROM tournaments event WHERE series_id IS NOT NULL AND previous_id IS NULL AND founding_id IS NULL
), founded AS (
    SELECT id, first_value(id) OVER (PARTITION BY series_id, organiser_id, own_group ORDER BY created_at, id) AS first_id
    FROM events
)
UPDATE tournaments SET founding_id = first_id FROM founded
WHERE founded.id = coalesce(founding_id, tournaments.id) AND founded.id <> first_id;

INSERT INTO co_organisers (tournament_id, player_id)
SELECT founding_id, player_id FROM co_organisers c JOIN stages ON stages.id = tournament_id
WHERE founding_id <> tournament_id AND player_id <> founder_id ORDER BY c.id
ON CONFLICT DO NOTHING;
DELETE FROM co_organisers USING stages WHERE stages.id = tournament_id AND founding_id <> tournament_id;

-- The last word on a co-organiser counts, on whichever page it was said.
DELETE FROM co_organisers USING (
    SELECT DISTINCT ON (1, 2) founding_id, entry->>'player' AS player, entry->>'act' AS act
    FROM tournament_log log JOIN stages ON stages.id = tournament_id
    WHERE entry->>'act' IN ('appointed', 'dismissed') ORDER BY 1, 2, log.id DESC
) latest WHERE (tournament_id, player_id, act) = (founding_id, player, 'dismissed');
DELETE FROM watch_keys USING stages WHERE stages.id = tournament_id AND maker_id <> ALL(organisers);
