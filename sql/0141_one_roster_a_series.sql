-- when older nodes have stopped
-- Until now each event of a series had a copy of the roster, with codes of its own.
DROP TRIGGER note_member ON invitations;
DROP FUNCTION note_member;

-- The series' roster has the names of its latest event's. A newer node's copy has none of its own, and doesn't count.
WITH latest AS (
    SELECT DISTINCT ON (stages.founding_id) id FROM tournaments t JOIN stages USING (id)
    WHERE previous_id IS NULL AND (NOT has_roster OR EXISTS (SELECT FROM invitations WHERE tournament_id = t.id))
    ORDER BY stages.founding_id, created_at DESC, id DESC
), listed AS (
    SELECT i.id, i.name, founding_id, tournament_id IN (SELECT id FROM latest) AS is_current
    FROM invitations i JOIN stages ON stages.id = tournament_id
), judged AS (
    SELECT id, bool_or(is_current) OVER (PARTITION BY founding_id, name) AS stays FROM listed
)
UPDATE invitations SET has_left = true FROM judged WHERE judged.id = invitations.id AND NOT stays;

-- A name keeps its newest code, and the others go on working.
WITH merged AS (
    SELECT founding_id, max(i.id) AS kept, array_agg(i.id) AS ids, array_agg(code) AS codes,
           (array_agg(player_id ORDER BY i.id DESC) FILTER (WHERE player_id IS NOT NULL))[1] AS latest_user
    FROM invitations i JOIN stages ON stages.id = tournament_id WHERE NOT has_left
    GROUP BY founding_id, i.name HAVING bool_or(tournament_id <> founding_id)
), copies AS (
    SELECT unnest(ids) AS id, kept FROM merged
), uses AS (
    SELECT DISTINCT ON (kept, tournament_id) tournament_id, player_id, kept
    FROM members JOIN copies ON id = invitation_id ORDER BY kept, tournament_id, id DESC
), followed AS (
    UPDATE members m SET invitation_id = kept FROM uses
    WHERE (m.tournament_id, m.player_id) = (uses.tournament_id, uses.player_id)
), dropped AS (
    DELETE FROM invitations USING copies WHERE invitations.id = copies.id AND copies.id <> kept
)
UPDATE invitations SET tournament_id = founding_id, player_id = latest_user, former_codes = array_remove(codes, code)
FROM merged WHERE id = kept;

-- These have no deadline yet for the opening of their check-in.
INSERT INTO tournament_deadlines
SELECT id, service_now() FROM tournaments WHERE status = 'open' AND terms->>'check_in' = 'true';
