-- Who has a lobby socket through each node.
CREATE TABLE presences (
    node_id   text NOT NULL REFERENCES nodes ON DELETE CASCADE,
    player_id text NOT NULL,
    PRIMARY KEY (player_id, node_id)
);
CREATE INDEX ON presences (node_id);

CREATE TABLE follows (
    player_id   text NOT NULL REFERENCES players ON DELETE CASCADE,
    followed_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    since       timestamptz NOT NULL,
    PRIMARY KEY (player_id, followed_id)
);
CREATE INDEX ON follows (followed_id, since);

-- ends_at: when it was answered or withdrawn, or while it is open, when it expires. Expiry writes nothing.
-- crossed: it was accepted by the same challenge the other way.
CREATE TABLE challenges (
    id           text PRIMARY KEY,
    sender_id    text NOT NULL REFERENCES players ON DELETE CASCADE,
    recipient_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    variant      text NOT NULL,
    rated        boolean NOT NULL,
    rematch_of   text,
    created_at   timestamptz NOT NULL,
    ends_at      timestamptz NOT NULL,
    status       text NOT NULL DEFAULT 'open',
    race_id      text,
    crossed      boolean NOT NULL DEFAULT false
);
CREATE INDEX ON challenges (sender_id, ends_at);
CREATE INDEX ON challenges (recipient_id, ends_at);
CREATE INDEX ON challenges (ends_at);

-- When a player last opened the home page, and when they last did so in the visit before that one.
CREATE TABLE visits (
    player_id   text PRIMARY KEY REFERENCES players ON DELETE CASCADE,
    seen_at     timestamptz NOT NULL,
    seen_before timestamptz
);

-- mixed: a rated and an unrated seek may meet if both have it.
ALTER TABLE seeks ADD mixed boolean NOT NULL DEFAULT false;

CREATE INDEX ON seats (player_id, id) WHERE ghost IS NOT NULL;
