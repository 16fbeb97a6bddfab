-- The first event of its series, whose maker and co-organisers run this one too. That event itself has none.
ALTER TABLE tournaments ADD founding_id text REFERENCES tournaments ON DELETE SET NULL;
CREATE INDEX ON tournaments (founding_id) WHERE founding_id IS NOT NULL;
CREATE INDEX tournaments_of_event ON tournaments (coalesce(previous_id, id));
CREATE INDEX tournaments_of_founding ON tournaments (coalesce(founding_id, id));

-- Each row of tournaments is a stage, and this is what it shares with others. What belongs to an event is kept under
-- the id of its first stage, and who runs a series under the id of its first event.
CREATE VIEW stages AS
SELECT stage.id, event.id AS event_id, event.series_id,
       event.terms->>'name' AS name, coalesce(event.terms->>'description', '') AS description,
       founding.id AS founding_id, founding.organiser_id AS founder_id, team, event.organiser_id || team AS organisers
FROM tournaments stage
JOIN tournaments event ON event.id = coalesce(stage.previous_id, stage.id)
JOIN tournaments founding ON founding.id = coalesce(event.founding_id, event.id),
-- The first of the team chooses the others.
LATERAL (
    SELECT array(SELECT id FROM players WHERE id = founding.organiser_id AND NOT (banned OR erased))
        || array(SELECT player_id FROM co_organisers WHERE tournament_id = founding.id ORDER BY id) AS team
) run_by;

-- Locks every stage of a stage's event, and says whether there is one. The first event of the series is locked first,
-- so the holder may go on to write the row of any stage in that series.
CREATE FUNCTION lock_event(stage_id text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM stages JOIN tournaments event ON event.id = event_id
    JOIN tournaments t ON t.id IN (stages.founding_id, event.id, event.next_id, stage_id) WHERE stages.id = stage_id
    ORDER BY t.id <> stages.founding_id, t.id <> event_id FOR NO KEY UPDATE OF t;
    RETURN FOUND;
END $$;
