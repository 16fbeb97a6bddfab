ALTER TABLE tournaments
    -- It is kept apart from the terms, which anyone may read.
    ADD entry_code      text,
    ADD has_roster      boolean NOT NULL DEFAULT false,
    -- A moderator chose the name, and the organisers can't change it.
    ADD is_name_imposed boolean NOT NULL DEFAULT false,
    -- The matches that wait for the end of a break.
    ADD breaks          jsonb NOT NULL DEFAULT '[]',
    -- A cut: the event that feeds this bracket, the bracket that this event feeds, and whom it sent there.
    ADD previous_id     text REFERENCES tournaments ON DELETE SET NULL,
    ADD next_id         text REFERENCES tournaments ON DELETE SET NULL,
    ADD qualifiers      text[] NOT NULL DEFAULT '{}',
    ADD series_id       text,
    -- The start that later ones are counted from. It is cleared once the next event has been made.
    ADD repeats_from    timestamptz,
    -- The version from which its rows in placings were worked out.
    ADD placed_version  integer;
CREATE INDEX ON tournaments (series_id, created_at) WHERE series_id IS NOT NULL;
CREATE INDEX ON tournaments (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX ON tournaments (next_id) WHERE next_id IS NOT NULL;

CREATE TABLE co_organisers (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL REFERENCES players ON DELETE CASCADE,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    PRIMARY KEY (tournament_id, player_id)
);
CREATE INDEX ON co_organisers (player_id, id);

CREATE TABLE invitations (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    name          text NOT NULL,
    code          text NOT NULL,
    -- Who has used the code.
    player_id     text REFERENCES players ON DELETE SET NULL,
    PRIMARY KEY (tournament_id, code)
);
CREATE INDEX ON invitations (player_id) WHERE player_id IS NOT NULL;

CREATE TABLE announcements (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    id            bigint GENERATED ALWAYS AS IDENTITY,
    at            timestamptz NOT NULL,
    text          text NOT NULL,
    PRIMARY KEY (tournament_id, id)
);
CREATE INDEX ON announcements (at);

-- The final places of those who played, for profiles and seasons. They can always be worked out again.
CREATE TABLE placings (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL REFERENCES players,
    place         integer NOT NULL,
    PRIMARY KEY (tournament_id, player_id)
);
CREATE INDEX ON placings (player_id) WHERE place <= 3;

ALTER TABLE moderation_log ADD tournament_id text;

-- For finding a co-organiser by the start of their name.
CREATE INDEX ON name_keys (key text_pattern_ops);
