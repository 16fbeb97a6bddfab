-- The match that the organiser has picked for the overlay.
ALTER TABLE tournaments ADD featured_match integer;

-- How a delayed event stood after each change, and when its screens may show that. One is kept for each second.
CREATE TABLE pictures (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    second        bigint NOT NULL,
    due_at        timestamptz NOT NULL,
    picture       bytea NOT NULL,
    PRIMARY KEY (tournament_id, second)
);
