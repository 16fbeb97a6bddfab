-- One row: what told this database from a copy of it when a node last enrolled. A row that was loaded from a dump has
-- another xmin than written_by. is_synchronous: commits were waiting for a standby.
CREATE TABLE lineage (
    marks          jsonb NOT NULL,
    written_by     xid NOT NULL,
    is_synchronous boolean NOT NULL
);
-- A dump from before this table gives itself away too: loading one makes every table before any index.
INSERT INTO lineage
SELECT '{}', CASE WHEN 'players_pkey'::regclass::oid < 'tokens'::regclass::oid THEN pg_current_xact_id()::xid ELSE '0' END,
       false;

-- Postgres empties this when it recovers, as it does after a crash and in a snapshot of a running server.
CREATE UNLOGGED TABLE unbroken_run ();
INSERT INTO unbroken_run DEFAULT VALUES;

-- A node's beat counts only on the run of Postgres on which it enrolled.
ALTER TABLE nodes ADD postgres_started_at timestamptz NOT NULL DEFAULT pg_postmaster_start_time();

-- The race must be aborted, since its deal may have been shown in time that the database has lost.
ALTER TABLE races ADD is_void boolean NOT NULL DEFAULT false;
