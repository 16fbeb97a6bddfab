-- The name has been given a new link since, so this player may not be the member at all.
ALTER TABLE members ADD is_disowned boolean NOT NULL DEFAULT false;
