CREATE TABLE players (
    id         text PRIMARY KEY,
    name       text NOT NULL,
    bot        boolean NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE tokens (
    hash      bytea PRIMARY KEY,
    player_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    used_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tokens (player_id);
CREATE INDEX ON tokens (used_at);

-- Rate limits that hold across nodes. Each use moves full_at later; a row in the past means nothing.
CREATE TABLE allowances (
    key     text PRIMARY KEY,
    full_at timestamptz NOT NULL
);

CREATE TABLE nodes (
    id      text PRIMARY KEY,
    seen_at timestamptz NOT NULL
);

CREATE TABLE races (
    id           text PRIMARY KEY,
    origin       text NOT NULL,
    host_id      text REFERENCES players ON DELETE SET NULL,
    variant      text NOT NULL,
    seed         text NOT NULL,
    custom_seed  boolean NOT NULL,
    time_limit_s integer NOT NULL,
    countdown_s  integer NOT NULL,
    spectate     text NOT NULL,
    delay_s      integer NOT NULL,
    capacity     integer NOT NULL,
    status       text NOT NULL,
    removed      text[] NOT NULL,
    version      integer NOT NULL,
    created_at   timestamptz NOT NULL DEFAULT now(),
    -- When a waiting race is aborted, or when a countdown ends.
    waits_until  timestamptz NOT NULL,
    started_at   timestamptz,
    ended_at     timestamptz
);
CREATE INDEX ON races (host_id, ended_at) WHERE host_id IS NOT NULL;
CREATE INDEX ON races (ended_at) WHERE started_at IS NULL;

-- A seat's number is its position by id. The spare room in each page lets a move update its seat in place.
CREATE TABLE seats (
    id           bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    race_id      text NOT NULL REFERENCES races ON DELETE CASCADE,
    player_id    text NOT NULL REFERENCES players,
    status       text NOT NULL,
    -- Counts connections. Only the latest may store moves.
    epoch        integer NOT NULL,
    -- Who is connected matters only before the start.
    node_id      text,
    away_since   timestamptz,
    n            integer NOT NULL DEFAULT 0,
    last_move_ms integer NOT NULL DEFAULT 0,
    foundation   integer NOT NULL DEFAULT 0,
    peak         integer NOT NULL DEFAULT 0,
    time_ms      integer NOT NULL DEFAULT 0,
    score        integer NOT NULL,
    hints        integer NOT NULL DEFAULT 0,
    undos        integer NOT NULL DEFAULT 0,
    done_ms      integer,
    place        integer,
    -- The packed moves once the race has ended. Until then they are in the journal.
    moves        bytea,
    UNIQUE (race_id, player_id)
) WITH (fillfactor = 80);
CREATE INDEX ON seats (player_id, id);
CREATE INDEX ON seats (player_id) WHERE status IN ('waiting', 'ready', 'playing');
CREATE INDEX ON seats (node_id) WHERE node_id IS NOT NULL;

-- A run of packed moves that ends with move n. No foreign key: the statement that writes here has locked the seat.
CREATE TABLE journal (
    seat_id bigint NOT NULL,
    n       integer NOT NULL,
    moves   bytea NOT NULL,
    PRIMARY KEY (seat_id, n)
);

-- When a race next needs looking at. A race may have several rows, so that adding one takes no lock.
CREATE TABLE deadlines (
    race_id text NOT NULL REFERENCES races ON DELETE CASCADE,
    due_at  timestamptz NOT NULL
);
CREATE INDEX ON deadlines (race_id);
CREATE INDEX ON deadlines (due_at);

-- One row for each lobby socket that is seeking.
CREATE TABLE seeks (
    id         text PRIMARY KEY,
    player_id  text NOT NULL REFERENCES players ON DELETE CASCADE,
    node_id    text NOT NULL REFERENCES nodes ON DELETE CASCADE,
    variant    text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON seeks (player_id);
