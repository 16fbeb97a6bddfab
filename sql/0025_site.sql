-- One row. id: what a machine files its last heartbeat under.
-- written_by: the transaction that wrote the row. A row that was loaded from a dump has another xmin.
-- database_oid: a copy that was made from a template has another.
-- postgres_started_at: the run of Postgres on which a node last looked for signs of lost time.
CREATE TABLE site (
    id                  uuid PRIMARY KEY,
    written_by          xid NOT NULL,
    database_oid        oid,
    postgres_started_at timestamptz
);
-- A dump that no node has used yet must still count as loaded. The xmin of lineage is a little later than its
-- written_by if an ordinary role wrote it, and is that of every other row if one transaction loaded them all.
-- The id is the same each time that one database is upgraded, so that going back to before this is noticed too.
INSERT INTO site (id, written_by, postgres_started_at)
SELECT (SELECT md5(concat(applied_at, migrations.xmin, oid))::uuid FROM migrations, pg_database
        WHERE version = 1 AND datname = current_database()),
       CASE WHEN lineage.xmin = written_by OR (
                marks->>'database' = (SELECT oid::text FROM pg_database WHERE datname = current_database())
                AND age(written_by) - age(lineage.xmin) BETWEEN 0 AND 10000
                AND NOT lineage.xmin = (SELECT xmin FROM migrations WHERE version = 1))
            THEN pg_current_xact_id()::xid ELSE '0' END,
       CASE WHEN alive_at - skew >= pg_postmaster_start_time() THEN pg_postmaster_start_time() END
FROM lineage, service;

-- rests_for: how long after seen_at the next beat is due, on a node that has no racer.
-- schema: the last migration that the node knows.
ALTER TABLE nodes ADD rests_for interval NOT NULL DEFAULT '0', ADD schema integer NOT NULL DEFAULT 23;
