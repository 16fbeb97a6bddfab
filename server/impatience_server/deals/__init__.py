"""Where seeds come from: the pool of proved deals, and the daily deal."""
