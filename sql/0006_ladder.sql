-- owner_id: the account that made a bot account. ranked: whether the player may be on a leaderboard.
ALTER TABLE players
    ADD account       boolean NOT NULL DEFAULT false,
    ADD password_hash text,
    ADD owner_id      text REFERENCES players,
    ADD moderator     boolean NOT NULL DEFAULT false,
    ADD banned        boolean NOT NULL DEFAULT false,
    ADD ranked        boolean NOT NULL GENERATED ALWAYS AS (account AND NOT bot AND NOT banned) STORED;
CREATE INDEX ON players (owner_id) WHERE owner_id IS NOT NULL;

-- What an account's name is known by: its folded form for logging in, and the forms that its look-alikes share.
CREATE TABLE name_keys (
    key       text PRIMARY KEY,
    player_id text NOT NULL REFERENCES players
);
CREATE INDEX ON name_keys (player_id);

ALTER TABLE tokens ADD created_at timestamptz NOT NULL DEFAULT now();

-- Tokens that have just been withdrawn, for every node to close their sockets.
CREATE TABLE revocations (
    hash       bytea NOT NULL,
    revoked_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON revocations (revoked_at);

CREATE TABLE blocks (
    player_id  text NOT NULL REFERENCES players ON DELETE CASCADE,
    blocked_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    PRIMARY KEY (player_id, blocked_id)
);
CREATE INDEX ON blocks (blocked_id);

CREATE TABLE ratings (
    player_id   text NOT NULL REFERENCES players,
    variant     text NOT NULL,
    mu          float8 NOT NULL,
    sigma       float8 NOT NULL,
    races       integer NOT NULL,
    provisional boolean NOT NULL,
    ranked      boolean NOT NULL,
    PRIMARY KEY (player_id, variant)
);
CREATE INDEX ON ratings (variant, provisional, mu DESC) WHERE ranked;

CREATE TABLE best_times (
    player_id text NOT NULL REFERENCES players,
    variant   text NOT NULL,
    time_ms   integer NOT NULL,
    race_id   text NOT NULL REFERENCES races,
    ranked    boolean NOT NULL,
    PRIMARY KEY (player_id, variant)
);
CREATE INDEX ON best_times (variant, time_ms) WHERE ranked;
CREATE INDEX ON best_times (race_id);

-- rating_order is drawn while the racers' ratings are locked, so a rebuild in that order gives the same figures.
CREATE SEQUENCE rating_order;
ALTER TABLE races ADD rated boolean NOT NULL DEFAULT false, ADD rating_order bigint;
CREATE INDEX ON races (rating_order) WHERE rating_order IS NOT NULL;
ALTER TABLE seats ADD rating integer, ADD rating_change integer;
CREATE INDEX ON seats (player_id, id) WHERE rating IS NOT NULL;

CREATE TABLE dodges (
    player_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    dodged_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON dodges (player_id, dodged_at);

-- rating is null for an unrated seek.
ALTER TABLE seeks ADD rating float8, ADD last_rival_id text;

-- For the moderators: a flag that the server raised, or a player's report.
CREATE TABLE cases (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    kind        text NOT NULL,
    player_id   text NOT NULL REFERENCES players ON DELETE CASCADE,
    race_id     text REFERENCES races ON DELETE SET NULL,
    reporter_id text REFERENCES players ON DELETE SET NULL,
    note        text NOT NULL DEFAULT '',
    evidence    jsonb NOT NULL DEFAULT '{}',
    times       integer NOT NULL DEFAULT 1,
    is_open     boolean NOT NULL DEFAULT true,
    opened_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON cases (id) WHERE is_open;
CREATE INDEX ON cases (player_id);
CREATE INDEX ON cases (race_id);
CREATE INDEX ON cases (reporter_id);

-- moderator_id is null for the operator's command line.
CREATE TABLE moderation_log (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at           timestamptz NOT NULL DEFAULT now(),
    moderator_id text REFERENCES players,
    act          text NOT NULL,
    player_id    text NOT NULL,
    case_id      bigint,
    detail       text NOT NULL
);
