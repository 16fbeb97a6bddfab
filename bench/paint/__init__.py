"""How soon a slow browser paints a move."""
