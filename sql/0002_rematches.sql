-- The room that a finished race's players are asked into, and who asked.
ALTER TABLE races ADD rematch_id text REFERENCES races ON DELETE SET NULL, ADD rematch_by text;
CREATE INDEX ON races (rematch_id) WHERE rematch_id IS NOT NULL;
