-- when older nodes have stopped
ALTER TABLE tournaments DROP packed_event;
DROP TRIGGER mark_outline ON tournaments;
DROP FUNCTION mark_outline, msgpack_as_json;
