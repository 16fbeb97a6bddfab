-- The first release didn't note who had turned up, and ranked by results alone. Counting everyone in its events as
-- having turned up, which is a tally's tenth item, gives the same standings.
-- The wrong checksum makes a node that has a copy of the event read it again.
WITH unaware AS (
    UPDATE tournaments SET checksum = checksum + 1, outline = (outline::jsonb || '{"knows_who_played": true}')::json
    WHERE outline::text NOT LIKE '%"knows_who_played"%' RETURNING id
)
UPDATE tournament_tallies SET state = jsonb_set(state::jsonb, '{9}', 'true')::json
FROM unaware WHERE unaware.id = tournament_id;

-- Older nodes would take an event without this mark for one of the first release's. It goes when they have stopped.
CREATE FUNCTION mark_outline() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.outline := NEW.outline::jsonb || '{"knows_who_played": true}';
    RETURN NEW;
END $$;
CREATE TRIGGER mark_outline BEFORE UPDATE OF outline ON tournaments FOR EACH ROW EXECUTE FUNCTION mark_outline();
