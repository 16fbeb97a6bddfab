-- An account's settings, by name. One that was never chosen is left out.
CREATE TABLE preferences (
    player_id text PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    chosen    jsonb NOT NULL
);

-- The number of the last move that a hint was given for, so that a second look at it needn't count.
ALTER TABLE seats ADD hinted_move int NOT NULL DEFAULT 0;
