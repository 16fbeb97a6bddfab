-- The least time in which the seat has played a card that it had just been shown. It caps the seat's lag credit.
ALTER TABLE seats ADD quickest_play_ms integer;
