-- when older nodes have stopped
DROP TRIGGER mirror_seal ON races;
DROP FUNCTION mirror_seal;
DROP INDEX races_sealed;
ALTER TABLE races DROP awaits_answer;
