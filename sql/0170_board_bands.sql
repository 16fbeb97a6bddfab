-- How many ranked entries a board has in each band of nearly equal results. A place is the sum of the better bands,
-- and a count within one. A band is a tier, such as a peak, and an edge, which is the best figure that it takes.
-- It can have several rows, which add up.
CREATE TABLE board_bands (
    board text,
    tier  integer,
    edge  integer,
    id    bigint GENERATED ALWAYS AS IDENTITY,
    size  integer NOT NULL,
    PRIMARY KEY (board, tier, edge, id) INCLUDE (size)
);

CREATE FUNCTION rating_edge(mu double precision) RETURNS integer LANGUAGE sql IMMUTABLE
AS 'SELECT ceil(mu / 4)::int * 4';
CREATE FUNCTION time_edge(ms integer) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT ms / 2000 * 2000';
CREATE FUNCTION daily_edge(ms integer) RETURNS integer LANGUAGE sql IMMUTABLE AS 'SELECT ms / 20000 * 20000';

-- It waits for no lock: a row that another transaction holds is left alone. The new row has the highest id, so a
-- transaction that changes a band many times finds it without passing all that it has deleted.
CREATE FUNCTION resize_band(of_board text, of_tier integer, of_edge integer, change integer) RETURNS void
LANGUAGE plpgsql AS $$
BEGIN
    WITH taken AS (
        DELETE FROM board_bands WHERE ctid = (
            SELECT ctid FROM board_bands WHERE (board, tier, edge) = (of_board, of_tier, of_edge)
            ORDER BY id DESC LIMIT 1 FOR UPDATE SKIP LOCKED)
        RETURNING size)
    INSERT INTO board_bands (board, tier, edge, size)
    SELECT of_board, of_tier, of_edge, change + coalesce(sum(size), 0) FROM taken
    HAVING change + coalesce(sum(size), 0) <> 0;
END $$;

-- Triggers keep the bands, so they are right whoever changes a board, an older node too.
-- A rebuild may write every rating while no rated race can end, so ratings are counted by the statement.
CREATE FUNCTION band_ratings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' THEN
        PERFORM resize_band('ratings ' || variant, provisional::int, rating_edge(mu), sum(change)::int)
        FROM (SELECT *, -1 AS change FROM former UNION ALL SELECT *, 1 FROM changed) moved WHERE ranked
        GROUP BY variant, provisional, rating_edge(mu) HAVING sum(change) <> 0;
    ELSE
        PERFORM resize_band('ratings ' || variant, provisional::int, rating_edge(mu), count(*)::int * TG_ARGV[0]::int)
        FROM changed WHERE ranked GROUP BY variant, provisional, rating_edge(mu);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER band_new_ratings AFTER INSERT ON ratings
REFERENCING NEW TABLE AS changed EXECUTE FUNCTION band_ratings('1');
CREATE TRIGGER band_deleted_ratings AFTER DELETE ON ratings
REFERENCING OLD TABLE AS changed EXECUTE FUNCTION band_ratings('-1');
CREATE TRIGGER band_moved_ratings AFTER UPDATE ON ratings
REFERENCING OLD TABLE AS former NEW TABLE AS changed EXECUTE FUNCTION band_ratings();

CREATE FUNCTION band_time() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.ranked THEN
        PERFORM resize_band(TG_ARGV[0] || ' ' || OLD.variant, 0, time_edge(OLD.time_ms), -1);
    END IF;
    IF NEW.ranked THEN
        PERFORM resize_band(TG_ARGV[0] || ' ' || NEW.variant, 0, time_edge(NEW.time_ms), 1);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER band_time AFTER INSERT OR DELETE OR UPDATE OF variant, time_ms, ranked ON best_times
FOR EACH ROW EXECUTE FUNCTION band_time('best_times');
CREATE TRIGGER band_time AFTER INSERT OR DELETE OR UPDATE OF variant, time_ms, ranked ON best_averages
FOR EACH ROW EXECUTE FUNCTION band_time('best_averages');

CREATE FUNCTION daily_board_name(day date, variant text) RETURNS text LANGUAGE sql STABLE
AS $$ SELECT 'daily_entries ' || to_char(day::timestamp, 'YYYY-MM-DD') || ' ' || variant $$;
CREATE FUNCTION band_attempt() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF OLD.is_ranked THEN
        PERFORM resize_band(daily_board_name(OLD.day, OLD.variant), OLD.result_peak, daily_edge(OLD.result_ms), -1);
    END IF;
    IF NEW.is_ranked THEN
        PERFORM resize_band(daily_board_name(NEW.day, NEW.variant), NEW.result_peak, daily_edge(NEW.result_ms), 1);
    END IF;
    RETURN NULL;
END $$;
CREATE TRIGGER band_attempt AFTER INSERT OR DELETE OR UPDATE OF day, variant, result_peak, result_ms, is_ranked
ON daily_attempts FOR EACH ROW EXECUTE FUNCTION band_attempt();
