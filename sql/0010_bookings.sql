-- A tournament wants these players for a match, and waits for one of them to end a race elsewhere.
CREATE TABLE bookings (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL,
    since         timestamptz NOT NULL,
    PRIMARY KEY (tournament_id, player_id)
);
CREATE INDEX ON bookings (player_id);

-- barred: the entrant is removed because their account was banned or deleted, and not by the organiser.
ALTER TABLE entrants ADD barred boolean NOT NULL DEFAULT false;
CREATE INDEX ON entrants (tournament_id) WHERE barred;
