-- An address outside the site that is posted to: a browser's push subscription, or the webhook of a series.
CREATE TABLE outlets (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    url         text NOT NULL,
    language    text NOT NULL,
    -- How the site was reached by whoever gave the address, for links.
    origin      text NOT NULL,
    created_at  timestamptz NOT NULL DEFAULT now(),
    -- A subscription ends with the login that made it.
    player_id   text,
    token_hash  bytea UNIQUE REFERENCES tokens ON DELETE CASCADE,
    keys        jsonb,
    founding_id text UNIQUE REFERENCES tournaments ON DELETE CASCADE,
    -- Until then a node is posting to it, or its rate limit allows no more.
    busy_until  timestamptz NOT NULL DEFAULT '-infinity',
    retry_at    timestamptz NOT NULL DEFAULT '-infinity',
    retries     integer NOT NULL DEFAULT 0,
    tried_at    timestamptz,
    failure     jsonb,
    CHECK ((token_hash IS NULL) <> (founding_id IS NULL))
);
CREATE INDEX ON outlets (player_id);
CREATE INDEX ON outlets USING hash (url);

-- What has yet to be posted. It has no foreign key, so that adding to it waits for no lock and can't fail.
CREATE TABLE outbox (
    id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    outlet_id  bigint NOT NULL,
    -- A push is of an entry of the inbox. A line for a chat has a body instead.
    entry_id   bigint,
    body       jsonb,
    due_at     timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON outbox (outlet_id, id);
CREATE INDEX ON outbox (entry_id) WHERE entry_id IS NOT NULL;

-- The one pair of keys, in PEM, that signs every push.
CREATE TABLE push_keys (
    is_current  boolean PRIMARY KEY DEFAULT true CHECK (is_current),
    private_key bytea NOT NULL,
    public_key  bytea NOT NULL
);
