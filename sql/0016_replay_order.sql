-- A tournament's replays are streamed in this order, a page at a time.
CREATE INDEX races_replays ON races (tournament_id, ended_at, id) WHERE tournament_id IS NOT NULL AND ended_at IS NOT NULL;
