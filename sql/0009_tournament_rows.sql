-- The first release kept an event's whole state here, in msgpack. It is read as it is until the event next changes.
ALTER TABLE tournaments RENAME event TO packed_event;

-- outline: the engine's state without its matches and tallies, from the start on.
-- checksum: of all the event's rows in the two tables below, so that a node can check the copy that it has in memory.
ALTER TABLE tournaments ADD outline json, ADD checksum bigint NOT NULL DEFAULT 0;

-- version: the tournament's version at which the row was last written.
CREATE TABLE tournament_matches (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    id            integer NOT NULL,
    version       integer NOT NULL,
    state         json NOT NULL,
    PRIMARY KEY (tournament_id, id)
);
CREATE INDEX ON tournament_matches (tournament_id, version);

CREATE TABLE tournament_tallies (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL,
    version       integer NOT NULL,
    state         json NOT NULL,
    PRIMARY KEY (tournament_id, player_id)
);
