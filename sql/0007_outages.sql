-- One row: when any node was last alive and in touch with Postgres.
CREATE TABLE service (alive_at timestamptz NOT NULL);
INSERT INTO service SELECT coalesce(max(seen_at), now()) FROM nodes;

-- The gaps in that.
CREATE TABLE outages (
    began timestamptz NOT NULL,
    ended timestamptz PRIMARY KEY
);
