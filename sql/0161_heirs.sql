-- The account that the guest has logged in to. It takes the entry over as soon as the guest is in no race of the event.
ALTER TABLE entrants ADD heir_id text;
CREATE INDEX ON entrants (tournament_id) WHERE heir_id IS NOT NULL;
