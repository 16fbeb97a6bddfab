"""FreeCell. The rules and the variant are in `rules`."""
