-- repeat
-- The first release kept an event's whole state in one value. Older nodes can read the rows that it becomes.
WITH packed AS MATERIALIZED (
    SELECT id, version, msgpack_as_json(packed_event)::jsonb AS state FROM (
        SELECT * FROM tournaments WHERE packed_event IS NOT NULL ORDER BY id LIMIT 10 FOR NO KEY UPDATE
    ) batch
), matches AS (
    INSERT INTO tournament_matches
    SELECT id, (value->>'id')::integer, version, value::json FROM packed, jsonb_array_elements(state->'matches')
), tallies AS (
    INSERT INTO tournament_tallies
    SELECT id, key, version, (value || '[[], 0, 0, false]')::json FROM packed, jsonb_each(state->'tallies')
)
UPDATE tournaments SET packed_event = NULL, outline = (state - 'matches' - 'tallies')::json
FROM packed WHERE packed.id = tournaments.id;
