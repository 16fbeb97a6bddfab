-- credit_ms: the seat's lag credit. percent is null on seats that were played before it existed.
-- former_nodes: for each node that the racer has been connected to, when they left it.
-- silences: the spans, on the seat's clock, in which nothing was heard from the racer's connection.
-- recent_moves: the packed moves that follow those in earlier_moves, until the race's end gathers them all in moves.
ALTER TABLE seats
    ADD credit_ms    integer NOT NULL DEFAULT 0,
    ADD percent      integer,
    ADD former_nodes jsonb NOT NULL DEFAULT '{}',
    ADD silences     jsonb NOT NULL DEFAULT '[]',
    ADD recent_moves bytea NOT NULL DEFAULT '';

-- The new name also keeps a node of an earlier release, which knows nothing of recent_moves, from storing or ending.
ALTER TABLE journal RENAME TO earlier_moves;

-- Spans in which one node couldn't store moves. is_lossy: moves may have been lost, or given a late time.
-- From here on, nodes.seen_at also says that the node has stored every move that reached it before then.
CREATE TABLE node_faults (
    node_id  text NOT NULL,
    began    timestamptz NOT NULL,
    ended    timestamptz NOT NULL,
    is_lossy boolean NOT NULL
);
CREATE INDEX ON node_faults (ended);
-- The Postgres process that served the node's last beat. If that is gone, so is the node.
ALTER TABLE nodes ADD backend_pid integer;

-- The service's clock is Postgres's plus this, so that setting Postgres's clock doesn't step a race's.
ALTER TABLE service ADD skew interval NOT NULL DEFAULT '0';
CREATE FUNCTION service_now() RETURNS timestamptz LANGUAGE sql AS 'SELECT clock_timestamp() + skew FROM service';
ALTER TABLE races ALTER created_at SET DEFAULT service_now();
ALTER TABLE tournaments ALTER created_at SET DEFAULT service_now();
