-- billing: a tournament race's stage and series score when it was called.
ALTER TABLE races ADD billing jsonb;

-- What a tournament has told its players in the last day. Names aren't kept here, since they can change.
CREATE TABLE briefings (
    id            bigint GENERATED ALWAYS AS IDENTITY,
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL,
    rival_id      text,
    at            timestamptz NOT NULL,
    body          json NOT NULL,
    PRIMARY KEY (player_id, id)
);
CREATE INDEX ON briefings (at);
