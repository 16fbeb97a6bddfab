-- Reads the parts of msgpack that the first release's events use. It is dropped along with packed_event.
CREATE FUNCTION msgpack_as_json(stored bytea) RETURNS json LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    packed bytea := stored || '';  -- This is decompressed once, and not for every byte.
    at integer := 0;
    tag integer;
    width integer;
    n bigint;
    parts text[] := '{}';
    -- For each open array or map: how many keys and values it still lacks, and the bracket that closes it.
    depth integer := 0;
    lacks integer[] := '{}';
    closers text[] := '{}';
BEGIN
    LOOP
        tag := get_byte(packed, at);
        width := CASE WHEN tag IN (204, 217) THEN 1 WHEN tag IN (205, 218, 220, 222) THEN 2
                      WHEN tag IN (206, 221) THEN 4 WHEN tag = 203 THEN 8 ELSE 0 END;
        n := CASE WHEN width > 0 THEN 0 WHEN tag < 128 THEN tag WHEN tag < 160 THEN tag % 16
                  WHEN tag < 192 THEN tag % 32 ELSE tag - 256 END;
        FOR i IN 1..width LOOP
            n := (n << 8) | get_byte(packed, at + i);
        END LOOP;
        at := at + 1 + width;
        IF tag BETWEEN 128 AND 159 OR tag IN (220, 221, 222) THEN
            depth := depth + 1;
            closers[depth] := CASE WHEN tag < 144 OR tag = 222 THEN '}' ELSE ']' END;
            lacks[depth] := CASE closers[depth] WHEN '}' THEN 2 * n ELSE n END;
            parts := array_append(parts, translate(closers[depth], ']}', '[{'));
            CONTINUE WHEN n > 0;
            lacks[depth] := 1;
        ELSIF tag BETWEEN 160 AND 191 OR tag IN (217, 218) THEN
            parts := array_append(parts, to_json(convert_from(substr(packed, at + 1, n::integer), 'UTF8'))::text);
            at := at + n;
        ELSIF tag = 203 THEN  -- Points, which are never negative.
            parts := array_append(parts, CASE n WHEN 0 THEN '0'
                ELSE ((n % (1::bigint << 52) + (1::bigint << 52)) * 2::float8 ^ ((n >> 52) - 1075))::text END);
        ELSIF tag < 128 OR tag >= 224 OR tag IN (204, 205, 206) THEN
            parts := array_append(parts, n::text);
        ELSIF tag IN (192, 194, 195) THEN
            parts := array_append(parts, CASE tag WHEN 192 THEN 'null' WHEN 194 THEN 'false' ELSE 'true' END);
        ELSE
            RAISE 'a stored tournament has the unknown msgpack type %', tag;
        END IF;
        WHILE depth > 0 AND lacks[depth] = 1 LOOP
            parts := array_append(parts, closers[depth]);
            depth := depth - 1;
        END LOOP;
        EXIT WHEN depth = 0;
        lacks[depth] := lacks[depth] - 1;
        parts := array_append(parts, CASE WHEN closers[depth] = '}' AND lacks[depth] % 2 = 1 THEN ':' ELSE ',' END);
    END LOOP;
    RETURN array_to_string(parts, '')::json;
END $$;
