-- The answers to changes that may be asked for again. repeats/answers.py explains the columns.
CREATE TABLE answers (
    id         bytea PRIMARY KEY,
    sealed     bytea,
    due_at     timestamptz NOT NULL
);
CREATE INDEX ON answers (due_at);
