-- A player's best average of five. race_ids are its races, in the order in which they were dealt.
CREATE TABLE best_averages (
    player_id text NOT NULL REFERENCES players,
    variant   text NOT NULL,
    time_ms   integer NOT NULL,
    race_ids  text[] NOT NULL,
    ranked    boolean NOT NULL,
    PRIMARY KEY (player_id, variant)
);
CREATE INDEX ON best_averages (variant, time_ms) WHERE ranked;

-- The addresses that asked for today's attempts. is_unknown: the player was a guest, a bot or a new account.
CREATE TABLE daily_addresses (
    race_id    text NOT NULL REFERENCES races ON DELETE CASCADE,
    address    text NOT NULL,
    day        date NOT NULL,
    variant    text NOT NULL,
    is_unknown boolean NOT NULL,
    PRIMARY KEY (race_id, address)
);
CREATE INDEX ON daily_addresses (day, variant, address) WHERE is_unknown;
CREATE INDEX ON daily_addresses (day);

-- was_seen: an unknown player at the same address was dealt this deal first.
-- The others are copies from daily_results, so that a board is read from one index. With the same names as there, they
-- would make older nodes' joins ambiguous.
ALTER TABLE daily_attempts
    ADD was_seen    boolean NOT NULL DEFAULT false,
    ADD result_peak integer,
    ADD result_ms   integer,
    ADD is_ranked   boolean;

CREATE VIEW daily_entries AS
SELECT day, variant, player_id, race_id, was_seen, result_peak AS peak, result_ms AS time_ms, is_ranked AS ranked
FROM daily_attempts;

-- An attempt has figures here if it is on its board, or would be if its player were ranked.
CREATE VIEW daily_results AS
SELECT day, variant, attempt.player_id, seat.peak, seat.time_ms, seat.id IS NOT NULL AND players.ranked AS ranked
FROM daily_attempts attempt JOIN players ON players.id = attempt.player_id
LEFT JOIN LATERAL (
    SELECT id, peak, time_ms FROM seats
    WHERE race_id = attempt.race_id AND player_id = attempt.player_id AND place IS NOT NULL AND status <> 'resigned'
      AND hints = 0 AND NOT was_seen AND NOT EXISTS (SELECT FROM cases WHERE race_id = attempt.race_id AND holds_result)
) seat ON true;

CREATE INDEX daily_attempts_to_copy ON daily_attempts (day) WHERE is_ranked IS NULL;
CREATE INDEX daily_board ON daily_attempts (day, variant, result_peak DESC, result_ms) WHERE is_ranked;
CREATE INDEX races_alone ON races (host_id, variant, deal, started_at) WHERE capacity = 1 AND started_at IS NOT NULL;
