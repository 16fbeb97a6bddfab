-- How many are watching a race through each node.
CREATE TABLE audiences (
    node_id text NOT NULL REFERENCES nodes ON DELETE CASCADE,
    race_id text NOT NULL,
    size    integer NOT NULL,
    PRIMARY KEY (node_id, race_id)
);
CREATE INDEX ON audiences (race_id);

-- Whether strangers may find the race. Seats repeat it, so that a player's public history is one index.
ALTER TABLE races ADD listed boolean NOT NULL DEFAULT false;
ALTER TABLE seats ADD listed boolean NOT NULL DEFAULT false;
UPDATE races SET listed = true WHERE origin = 'queue';
UPDATE seats SET listed = true FROM races WHERE races.id = race_id AND races.listed;
CREATE INDEX ON races (started_at) WHERE listed AND status = 'running';
CREATE INDEX ON races (ended_at) WHERE listed AND status = 'over';

-- A ghost's seat is in the name of the player who was recorded, who may also be racing it.
ALTER TABLE seats ADD ghost jsonb, DROP CONSTRAINT seats_race_id_player_id_key;
CREATE UNIQUE INDEX ON seats (race_id, player_id, (ghost IS NULL));
CREATE INDEX ON seats (player_id, id) WHERE place IS NOT NULL AND ghost IS NULL AND listed;
