"""Duels: one player's run waits, and the next who asks races its ghost."""
