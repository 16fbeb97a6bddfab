-- For a run that is played apart and that a fault of ours held up: the earliest that it might have reached its peak.
ALTER TABLE seats ADD held_up_ms int;
