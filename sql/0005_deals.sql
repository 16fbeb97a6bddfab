-- Deals that are proved winnable. Each is secret until a race takes it, which deletes it from here.
CREATE TABLE deals (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    variant text NOT NULL,
    grade   text NOT NULL,
    seed    text NOT NULL
);
CREATE INDEX ON deals (variant, id);

ALTER TABLE nodes ADD has_worker boolean NOT NULL DEFAULT false;

-- deal: what was asked for. wants_deal: the seed is a stand-in, until the pool has one. grade: set if it is proved.
ALTER TABLE races ADD deal text NOT NULL DEFAULT 'any', ADD wants_deal boolean NOT NULL DEFAULT false, ADD grade text,
                  ADD sealed_until timestamptz;
CREATE INDEX ON races (variant) WHERE wants_deal;

CREATE TABLE dailies (
    day     date NOT NULL,
    variant text NOT NULL,
    seed    text NOT NULL,
    grade   text,
    PRIMARY KEY (day, variant)
);

CREATE TABLE daily_attempts (
    day       date NOT NULL,
    variant   text NOT NULL,
    player_id text NOT NULL REFERENCES players ON DELETE CASCADE,
    race_id   text NOT NULL REFERENCES races ON DELETE CASCADE,
    PRIMARY KEY (day, variant, player_id)
);
CREATE INDEX ON daily_attempts (race_id);
CREATE INDEX ON daily_attempts (player_id);

-- The house's bots: enough of each level to fill a room.
ALTER TABLE players ADD level text;
INSERT INTO players (id, name, bot, level)
SELECT 'bt' || code || (number + 1), name || CASE WHEN number > 1 THEN ' ' || number ELSE '' END, true, level
FROM (VALUES ('e', 'Snail', 'easy'), ('m', 'Hare', 'medium'), ('h', 'Falcon', 'hard')) AS kinds (code, name, level),
     generate_series(1, 7) AS number;
CREATE INDEX ON players (level) WHERE level IS NOT NULL;

-- The coach's queue, and its answers.
CREATE TABLE analyses (
    race_id  text PRIMARY KEY REFERENCES races,
    asked_at timestamptz NOT NULL DEFAULT now(),
    seats    jsonb
);
CREATE INDEX ON analyses (asked_at) WHERE seats IS NULL;

CREATE INDEX ON tournaments (created_at) WHERE status <> 'over';
CREATE INDEX ON tournaments (ended_at) WHERE started_at IS NULL;
