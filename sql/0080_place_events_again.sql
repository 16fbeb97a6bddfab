-- when older nodes have stopped; repeat
-- Stored places left out a winner whose rivals had all withdrawn. They are worked out again when next wanted.
UPDATE tournaments SET placed_version = NULL
WHERE id IN (SELECT id FROM tournaments WHERE placed_version IS NOT NULL LIMIT 1000 FOR NO KEY UPDATE);
