-- A key opens a commentated room, every race of an event and of its cut, or one race of an event.
CREATE TABLE watch_keys (
    id            text PRIMARY KEY,
    hash          bytea NOT NULL UNIQUE,
    race_id       text REFERENCES races ON DELETE CASCADE,
    tournament_id text REFERENCES tournaments ON DELETE CASCADE,
    maker_id      text NOT NULL REFERENCES players ON DELETE CASCADE,
    created_at    timestamptz NOT NULL DEFAULT now(),
    CHECK (race_id IS NOT NULL OR tournament_id IS NOT NULL)
);
CREATE INDEX ON watch_keys (race_id);
CREATE INDEX ON watch_keys (tournament_id);
CREATE INDEX ON watch_keys (maker_id);

-- Who has made a key to a room or an event, and so can't race in it. Revoking the key doesn't change that.
CREATE TABLE key_makers (
    race_id       text REFERENCES races ON DELETE CASCADE,
    tournament_id text REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL REFERENCES players ON DELETE CASCADE,
    UNIQUE (race_id, player_id),
    UNIQUE (tournament_id, player_id),
    CHECK ((race_id IS NULL) <> (tournament_id IS NULL))
);
CREATE INDEX ON key_makers (player_id);
