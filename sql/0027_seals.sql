-- seal: why the race's deal stays secret past its end. It lasts until sealed_until, or without that until it is cleared.
ALTER TABLE races ADD seal text;

-- Older nodes keep a flag for each reason. Until they have stopped, each form follows the other.
CREATE FUNCTION mirror_seal() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.seal IS DISTINCT FROM OLD.seal THEN
        NEW.awaits_answer := NEW.seal IS NOT DISTINCT FROM 'duel';
        IF NEW.heat IS NOT NULL THEN
            NEW.heat := NEW.heat || jsonb_build_object('is_sealed', NEW.seal IS NOT DISTINCT FROM 'round');
        END IF;
    ELSE
        NEW.seal := CASE WHEN NEW.awaits_answer THEN 'duel' WHEN (NEW.heat->'is_sealed')::boolean THEN 'round'
                         WHEN NEW.sealed_until IS NOT NULL THEN 'day' END;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER mirror_seal BEFORE INSERT OR UPDATE ON races FOR EACH ROW EXECUTE FUNCTION mirror_seal();

-- The trigger fills it in. A seal that has ended needs no reason.
UPDATE races SET version = version WHERE id IN (
    SELECT run_id FROM duels WHERE status = 'waiting'
    UNION SELECT id FROM races WHERE (heat->'is_sealed')::boolean OR sealed_until > now() - interval '1 day');

CREATE INDEX races_in_a_sealed_round ON races (tournament_id) WHERE seal = 'round';
CREATE INDEX races_delayed ON races (ended_at) WHERE delay_s > 0;

-- The guest's browser has logged in to an account, and so has forgotten this token.
ALTER TABLE tokens ADD is_set_aside boolean NOT NULL DEFAULT false;
