-- repeat
-- The first release stored no percent. The share of a seat's cards that are on the foundations stands in for it.
CREATE INDEX seats_without_percent ON seats (id) WHERE percent IS NULL AND foundation > 0;
UPDATE seats SET percent = 100 * foundation / CASE WHEN variant = 'backbone' THEN 104 ELSE 52 END FROM races
WHERE races.id = race_id
  AND seats.id = ANY(array(SELECT id FROM seats WHERE percent IS NULL AND foundation > 0 ORDER BY id LIMIT 5000));
DROP INDEX seats_without_percent;
