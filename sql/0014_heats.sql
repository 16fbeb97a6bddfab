-- For a race that is one of many on the same deal in a round of a tournament: what it knows of that round.
ALTER TABLE races ADD heat jsonb;
CREATE INDEX races_sealed ON races (tournament_id) WHERE (heat->'is_sealed')::boolean;
