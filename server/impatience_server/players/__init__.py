"""Who is playing: guests, their names and their tokens."""
