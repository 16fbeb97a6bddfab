-- The run whose deal this race is to share, for as long as that run waits for one itself.
ALTER TABLE races ADD deal_of text;
