-- Set if one of the seat's connections came with no round trip of TCP's, so that nothing vouches for its lag credit.
ALTER TABLE seats ADD is_distance_unproved boolean NOT NULL DEFAULT false;
