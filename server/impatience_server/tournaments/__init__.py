"""Events that run themselves. The engine has the formats; this gives their matches races, and keeps them."""
