-- The race is a duel's run that someone may yet race against, so its seed and its figures are secret.
ALTER TABLE races ADD awaits_answer boolean NOT NULL DEFAULT false;

-- One player's run, and the race that answers it.
CREATE TABLE duels (
    run_id       text PRIMARY KEY REFERENCES races ON DELETE CASCADE,
    player_id    text NOT NULL REFERENCES players,
    variant      text NOT NULL,
    rated        boolean NOT NULL,
    -- waiting, over, expired, or void if a fault of ours ended it.
    status       text NOT NULL DEFAULT 'waiting',
    asked_at     timestamptz NOT NULL,
    expires_at   timestamptz NOT NULL,
    -- Set only while the run is on offer: it has ended, and nobody has taken it. It expires then.
    due_at       timestamptz,
    -- The run is never to be offered again, since its player has gone or its seed may have been shown.
    is_withdrawn boolean NOT NULL DEFAULT false,
    -- It was withdrawn for the first of those reasons, which is no fault of ours.
    is_abandoned boolean NOT NULL DEFAULT false,
    -- If a fault of ours held up the run: the earliest that it might otherwise have reached its peak.
    held_up_ms   integer,
    answer_id    text UNIQUE REFERENCES races,
    answerer_id  text REFERENCES players,
    answered_at  timestamptz,
    closed_at    timestamptz,
    -- The run's player has yet to be shown how it ended.
    is_news      boolean NOT NULL DEFAULT false
);
CREATE INDEX ON duels (due_at) WHERE due_at IS NOT NULL;
CREATE INDEX ON duels (player_id, asked_at);
CREATE INDEX ON duels (player_id) WHERE status = 'waiting' OR is_news;
CREATE INDEX ON duels (closed_at) WHERE is_news;
CREATE INDEX ON duels (answerer_id, answered_at) WHERE answerer_id IS NOT NULL;
CREATE INDEX ON duels (answerer_id) WHERE status = 'waiting';

-- A duel's ghost is in its player's public history.
CREATE INDEX ON seats (player_id, id) WHERE place IS NOT NULL AND listed;
DROP INDEX seats_player_id_id_idx1;
