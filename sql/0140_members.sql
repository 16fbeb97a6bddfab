-- A series has one roster, which is kept under its first event's id. An invitation's player_id is its latest user.
ALTER TABLE invitations
    -- The codes that the same name had when each event had a roster of its own.
    ADD former_codes text[] NOT NULL DEFAULT '{}',
    -- Such a name had been taken off the later rosters, so it stays with its own event.
    ADD has_left boolean NOT NULL DEFAULT false;

CREATE INDEX ON invitations (id);

-- Who entered an event as which name on the roster. A row outlasts its invitation, for the season's table.
CREATE TABLE members (
    tournament_id text NOT NULL REFERENCES tournaments ON DELETE CASCADE,
    player_id     text NOT NULL REFERENCES players ON DELETE CASCADE,
    invitation_id bigint NOT NULL,
    name          text NOT NULL,
    at            timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tournament_id, player_id),
    UNIQUE (invitation_id, tournament_id)
);
CREATE INDEX ON members (player_id);

INSERT INTO members
SELECT tournament_id, player_id, invitations.id, name, created_at
FROM invitations JOIN tournaments ON tournaments.id = tournament_id WHERE player_id IS NOT NULL ON CONFLICT DO NOTHING;

-- Older nodes note a code's use in invitations alone. This goes when they have stopped.
CREATE FUNCTION note_member() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO members SELECT NEW.tournament_id, NEW.player_id, NEW.id, NEW.name
    WHERE NOT EXISTS (SELECT FROM members WHERE invitation_id = NEW.id) ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER note_member AFTER UPDATE OF player_id ON invitations
FOR EACH ROW WHEN (OLD.player_id IS NULL AND NEW.player_id IS NOT NULL) EXECUTE FUNCTION note_member();

-- The opening of check-in that the entrants were last told of.
ALTER TABLE tournaments ADD told_check_in timestamptz;
